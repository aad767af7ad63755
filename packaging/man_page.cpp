#include "describe.hpp"

#include "base/text.hpp"
#include "cli/parser.hpp"
#include "cli/policy_flags.hpp"

#include <algorithm>
#include <map>

namespace assay::packaging {
namespace {

constexpr std::string_view introduction = R"(.nh
.ad l
.SH NAME
assay \- audit, query, validate and repair local data files
.SH SYNOPSIS
.B assay
.I command
.RI [ operands ]
.RI [ options ]
.SH DESCRIPTION
Assay examines data files under one policy, from the command line or as an MCP server.
Formats are handled by plugins, which run in a sandbox.
The paths on a command line are all that the run may read, and
.B \-
is standard input.
)";

constexpr std::string_view ending = R"(.SH EXIT STATUS
.TP
.B 0
Clean.
.TP
.B 1
Findings or differences.
.TP
.B 2
Bad usage, a refusal or a failure.
.TP
.B 3
Nothing wrong was found, but not everything was checked.
.SH FILES
.TP
.I /etc/assay/policy.toml
The machine's policy, applied before any other.
.TP
.I /etc/assay/policies/
Further policy packs.
.TP
.I \(ti/.local/state/assay/
The audit log and the key for tokens. XDG_STATE_HOME moves it.
.SH SEE ALSO
The manual, in
.I share/doc/assay/docs/
of the installation.
)";

// One line that roff prints as it stands, so that it can be pasted into a shell.
std::string literal(std::string_view text) {
  std::string line(text);
  for (const auto& [letter, escape] : {std::pair{'\\', "\\e"},
                                       {'-', "\\-"},
                                       {'\'', "\\(aq"},
                                       {'`', "\\(ga"},
                                       {'~', "\\(ti"},
                                       {'^', "\\(ha"}}) {
    line = replaced(line, letter, escape);
  }
  return "\\&" + line + '\n';
}

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n.B {}{}", literal(term), literal(meaning));
}

std::string flag_item(const Parameter& flag) {
  return item(fmt::format("{}{}{}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "",
                          flag_spelling(flag.field.name), takes_value(flag) ? " value" : ""),
              explanation(flag.field));
}

bool is_common(const Parameter& flag) {
  return std::ranges::all_of(all_commands(), [&](const Command& command) {
    return std::ranges::any_of(all_flags(command), [&](const Parameter& other) {
      return flag_item(other) == flag_item(flag);
    });
  });
}

std::string section(const Command& command) {
  std::string usage = "assay " + command.name;
  std::string items;
  for (const Parameter& operand : command.operands) {
    const Field& field = operand.field;
    const std::string name = field.name + (field.type == Field::Type::strings ? "..." : "");
    usage += field.required ? " " + name : " [" + name + "]";
    items += item(field.name, explanation(field));
  }
  for (const Parameter& flag : all_flags(command)) {
    items += is_common(flag) ? "" : flag_item(flag);
  }
  std::string examples;
  for (const std::string& line : split(command.examples, '\n')) {
    examples += literal(line);
  }
  return fmt::format(".SS {}{}{}.PP\nExamples:\n.EX\n{}.EE\n", literal(usage),
                     literal(command.summary + "."), items, examples);
}

} // namespace

std::string man_page(std::string_view version) {
  std::string page =
      fmt::format(".TH ASSAY 1 \"\" \"Assay {}\" \"User Commands\"\n{}", version, introduction);
  page += ".SH OPTIONS\nEvery command takes these.\n";
  page += item("-h, --help", "Show the command's options and examples");
  for (const Parameter& flag : all_flags(all_commands().front())) {
    page += is_common(flag) ? flag_item(flag) : "";
  }
  page += ".SH COMMANDS\n";
  std::map<std::string, std::string> variables{{"ASSAY_POLICY", "Stands in for --policy"}};
  for (const Command& command : all_commands()) {
    page += section(command);
    for (const PolicyFlag& flag : policy_flags(command)) {
      if (!flag.variable.empty()) {
        variables[flag.variable] =
            fmt::format("For the server: stands in for {}",
                        flag.name.empty() ? "the policy's " + flag.key : flag_spelling(flag.name));
      }
    }
  }
  page += ".SH ENVIRONMENT\n";
  for (const auto& [variable, meaning] : variables) {
    page += item(variable, meaning);
  }
  return page.append(ending);
}

} // namespace assay::packaging
