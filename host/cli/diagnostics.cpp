#include "cli/diagnostics.hpp"

#include "base/text.hpp"
#include "report/report.hpp"

namespace assay {

void write_finding(Terminal& terminal, std::string_view shown_path, const Json& finding) {
  const std::string& severity = finding["severity"].text();
  const Style style = severity == "error" ? Style::red : Style::yellow;
  const uint64_t count = finding["count"].count();
  terminal.line(
      "{}: {}: {}{}", terminal.paint(printable(report::place_of(shown_path, finding)), Style::bold),
      terminal.paint(printable(fmt::format("{}[{}]", severity, finding["code"].text())), style),
      printable(finding["message"].text()),
      count > 1 ? fmt::format(" (the first of {})", with_commas(count)) : "");
  if (finding.has("excerpt")) {
    const std::string& line = finding["line"].text();
    terminal.line("  {} | {}", line, printable(finding["excerpt"].text()));
    terminal.line("  {} |{}{}", std::string(line.size(), ' '),
                  std::string(finding["excerpt_column"].count(), ' '), terminal.paint("^", style));
  }
  for (const char* part : {"value", "rule", "help"}) {
    if (finding.has(part)) {
      terminal.line("  {}: {}", terminal.paint(part, Style::bold), printable(finding[part].text()));
    }
  }
}

void write_findings(Terminal& terminal, std::string_view shown_path, const Json& validation) {
  for (const Json& finding : validation["findings"].items()) {
    write_finding(terminal, shown_path, finding);
  }
  if (const uint64_t left_out = report::unlisted_findings(validation); left_out > 0) {
    terminal.line("{}: {} not shown; limits.max_findings in the policy sets how many are",
                  printable(shown_path), counted(left_out, "more finding"));
  }
}

} // namespace assay
