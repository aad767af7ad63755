#include "cli/diagnostics.hpp"

#include "base/text.hpp"

namespace assay {

std::string place_of(std::string_view shown_path, const Json& finding) {
  std::string place(shown_path);
  for (const char* part : {"member", "line", "column"}) {
    if (finding.has(part)) {
      place += ':' + finding[part].text();
    }
  }
  return finding.has("page") ? place + ":page " + finding["page"].text() : place;
}

void write_finding(Terminal& terminal, std::string_view shown_path, const Json& finding) {
  const std::string& severity = finding["severity"].text();
  const Style style = severity == "error" ? Style::red : Style::yellow;
  const uint64_t count = finding["count"].count();
  terminal.line(
      "{}: {}: {}{}", terminal.paint(printable(place_of(shown_path, finding)), Style::bold),
      terminal.paint(printable(fmt::format("{}[{}]", severity, finding["code"].text())), style),
      printable(finding["message"].text()),
      count > 1 ? fmt::format(" (the first of {})", with_commas(count)) : "");
  if (finding.has("excerpt")) {
    const std::string& line = finding["line"].text();
    terminal.line("  {} | {}", line, printable(finding["excerpt"].text()));
    terminal.line("  {} |{}{}", std::string(line.size(), ' '),
                  std::string(finding["excerpt_column"].count(), ' '), terminal.paint("^", style));
  }
  for (const char* part : {"rule", "help"}) {
    if (finding.has(part)) {
      terminal.line("  {}: {}", terminal.paint(part, Style::bold), printable(finding[part].text()));
    }
  }
}

void write_findings(Terminal& terminal, std::string_view shown_path, const Json& validation) {
  uint64_t left_out = 0;
  for (const auto& [severity, count] : validation["finding_counts"].members()) {
    left_out += count.count();
  }
  for (const Json& finding : validation["findings"].items()) {
    write_finding(terminal, shown_path, finding);
    left_out -= std::min(left_out, std::max<uint64_t>(finding["count"].count(), 1));
  }
  if (left_out > 0) {
    terminal.line("{}: {} not shown; limits.max_findings in the policy sets how many are",
                  printable(shown_path), counted(left_out, "more finding"));
  }
}

} // namespace assay
