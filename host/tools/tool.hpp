// A tool is defined once. MCP listings, argument checks, `assay call` and flags all come from it.
#pragma once

#include "base/error.hpp"
#include "base/field.hpp"
#include "policy/access.hpp"

namespace assay {

class Control;
class Host;
struct Tool;

struct Argument {
  Field field;
  // Makes it a path. The handler gets the real path, once the policy has granted this access to it.
  std::optional<Access> path{};
  // Data, not an instruction: the audit log keeps only its size and hash.
  bool is_document = false;
  Json items{}; // the schema of a list's entries, if the field's type does not give it
  bool is_listed = true;
  bool takes_connection = false; // in place of a path; the handler gets it as it was given
};

// One call of a tool, as its handler sees it.
struct Call {
  Host& host;
  Control& control;
  Json arguments; // checked, with defaults filled in and paths resolved

  const Json& operator[](std::string_view name) const { return arguments[name]; }
};

// An argument is missing, unknown or unfit.
class BadArgument : public Error {
public:
  BadArgument(const std::string& message, std::string_view received_type)
      : Error(Kind::failed, message), received_type_(received_type) {}
  std::string_view received_type() const { return received_type_; }

private:
  std::string_view received_type_;
};

// What a client gets.
struct Reply {
  std::string text;
  bool is_error = false;
};

// How one family of tools wraps its answers.
struct Envelope {
  Json (*success)(const Tool& tool, Json result);
  Reply (*failure)(const Tool& tool, const Error& error);
};

// The result as it is, and the error's message as it is.
extern const Envelope plain_envelope;

struct Tool {
  std::string name;
  // Says when to choose this tool over its neighbours.
  std::string description;
  std::vector<Argument> arguments;
  Json (*run)(const Call& call);
  // Listed only if some root grants this.
  std::optional<Access> needs{};
  const Envelope* envelope = &plain_envelope;
  bool writes = false;
  // If set, results also go out as `structuredContent`.
  Json output_schema{};
  // A further condition for being listed, such as a plugin being there.
  bool (*is_available)(const Host& host) = nullptr;
};

// How much the list of tools, which must stay short, says of a tool's reading options.
enum class OptionListing : uint8_t {
  main_names, // `as`, `encoding` and `delimiter`; the others are taken too
  names,
  descriptions,
};

// `arguments` followed by the reading options.
std::vector<Argument> with_reading_options(std::vector<Argument> arguments,
                                           OptionListing listing = OptionListing::main_names);

} // namespace assay
