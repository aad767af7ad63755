// A command is data: its operands, flags, help and handler.
#pragma once

#include "base/field.hpp"
#include "cli/terminal.hpp"
#include "workers/host.hpp"

namespace assay {

enum class Exit { clean = 0, findings = 1, failure = 2, incomplete = 3 };

// An operand or a flag. One of type `strings` takes several values.
struct Parameter {
  Field field;
  // Makes it a path. Its folder is one of this run's roots, with these kinds of access.
  std::vector<Access> grants{};
  char letter = 0; // of a flag's short form
};

// One run of a command, as its handler sees it.
struct Invocation {
  Host& host;
  Control& control;
  Terminal& terminal;
  Json values; // by parameter name: checked, with defaults filled in, paths as typed
  std::string format;
  std::string standard_input_name{};

  const Json& operator[](std::string_view name) const { return values[name]; }
  // What to open for a path as typed, once the policy has granted it; `-` is standard input.
  std::string resolve(const std::string& typed, Access access) const;
};

struct Command {
  std::string name; // one word, or two
  std::string summary;
  std::string examples;
  std::vector<Parameter> operands{};
  std::vector<Parameter> flags{}; // `max_rows` is spelled --max-rows
  Exit (*run)(Invocation& invocation) = nullptr;
  std::vector<std::string> formats{"text", "json"};
  // The formats html, sarif and junit make an owner a reader. A client's command also takes the
  // server's flags and variables.
  Audience audience = Audience::owner;
  bool needs_worker = true; // at once
};

const std::vector<Command>& all_commands();

// `flags` followed by one for each of `fields`.
std::vector<Parameter> with_flags(std::vector<Parameter> flags, const std::vector<Field>& fields);

} // namespace assay
