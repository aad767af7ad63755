// JUnit XML, for test views in CI: one test case for each entry.
#include "base/text.hpp"
#include "report/report.hpp"

#include <fmt/core.h>

#include <array>

namespace assay::report {
namespace {

std::string escaped(std::string_view bytes) {
  // The last two are characters that XML does not have.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"\uFFFE", "\\uFFFE"},
       {"\uFFFF", "\\uFFFF"}}};
  std::string text;
  for (const char byte : printable(bytes)) {
    text += byte;
    for (const auto& [plain, spelled] : spellings) {
      if (text.ends_with(plain)) {
        text.resize(text.size() - plain.size());
        text += spelled;
        break;
      }
    }
  }
  return text;
}

std::string line_of(const Entry& entry, const Json& finding) {
  std::string line =
      fmt::format("{}: {}[{}]: {}", place_of(entry.path, finding), finding["severity"].text(),
                  finding["code"].text(), finding["message"].text());
  if (finding.has("value")) {
    line += fmt::format(" ({})", finding["value"].text());
  }
  if (finding["count"].count() > 1) {
    line += fmt::format(" (the first of {})", with_commas(finding["count"].count()));
  }
  return line;
}

std::string test_case(const Entry& entry) {
  constexpr std::array elements{"error", "failure", "system-out", "skipped", ""};
  const std::string start =
      fmt::format(R"(    <testcase classname="assay" name="{}")", escaped(entry.path));
  if (entry.outcome == Outcome::passed) {
    return start + "/>\n";
  }
  std::string lines;
  for (const Json& finding : entry.findings) {
    lines += escaped(line_of(entry, finding)) + '\n';
  }
  if (entry.more_findings > 0) {
    lines += fmt::format("and {} more\n", with_commas(entry.more_findings));
  }
  const std::string attribute =
      entry.outcome == Outcome::warned
          ? ""
          : fmt::format(R"( message="{}")",
                        escaped(entry.findings.empty() ? entry.status
                                                       : entry.findings.front()["message"].text()));
  return fmt::format("{0}>\n      <{1}{2}>{3}</{1}>\n    </testcase>\n", start,
                     elements.at(static_cast<size_t>(entry.outcome)), attribute, lines);
}

} // namespace

void write_junit(const Report& report, const Write& write) {
  std::array<uint64_t, 5> counts{};
  std::string cases;
  const auto add = [&](const Entry& entry) {
    ++counts.at(static_cast<size_t>(entry.outcome));
    cases += test_case(entry);
  };
  // A run that was cut short must not show as all green.
  if (report.is_cut_short) {
    add({"coverage", Outcome::error, join(report.notes, "; ")});
  }
  for (size_t index = 0; index < report.size; ++index) {
    add(report.entry(index));
  }
  write(fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                    "name=\"{}\" tests=\"{}\" errors=\"{}\" failures=\"{}\" skipped=\"{}\">\n",
                    escaped(report.title + ": " + report.subject),
                    report.size + (report.is_cut_short ? 1 : 0), counts[0], counts[1], counts[3]));
  write(cases);
  write("  </testsuite>\n</testsuites>\n");
}

} // namespace assay::report
