#include "base/text.hpp"
#include "cli/diagnostics.hpp"
#include "cli/start.hpp"
#include "log/verify.hpp"
#include "policy/state.hpp"

namespace assay {
namespace {

Exit verify(Invocation& invocation) {
  const Json& named = invocation["file"];
  const std::string path =
      named.is_null() ? audit_log_path(invocation.host.policy()) : typed_path(named.text());
  const Json result = verify_log(path);
  const uint64_t first = result["first_entry"].count();
  Terminal& terminal = invocation.terminal;
  if (invocation.format == "json") {
    terminal.write_json(result);
  } else {
    for (const Json& finding : result["findings"].items()) {
      write_finding(terminal, finding["path"].text(), finding);
    }
    terminal.line("{}: {}, {}", printable(path), counted(result["entries"].count(), "call"),
                  result["valid"].is_true() ? "chain intact, head " + result["head"].text()
                                            : "chain broken");
    if (first > 1) {
      terminal.line("The rotated files with entries 1 to {} are not here.", first - 1);
    }
  }
  if (!result["valid"].is_true()) {
    return Exit::findings;
  }
  return first > 1 ? Exit::incomplete : Exit::clean;
}

} // namespace

void add_log_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "log verify",
       .summary = "Check that no entry of the audit log was edited or removed",
       .examples = "  assay log verify\n  assay log verify /var/log/assay/audit.jsonl",
       .operands = {{{.name = "file", .description = "The log; by default the policy's"}}},
       .run = verify,
       .audience = Audience::client});
}

} // namespace assay
