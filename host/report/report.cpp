#include "report/report.hpp"

#include <array>

namespace assay::report {

std::string_view outcome_name(Outcome outcome) {
  constexpr std::array names{"error", "failed", "warned", "unjudged", "passed"};
  return names.at(static_cast<size_t>(outcome));
}

Outcome outcome_of(const Json& finding) {
  const std::string& severity = finding["severity"].text();
  return severity == "error"       ? Outcome::failed
         : severity == "unchecked" ? Outcome::unjudged
                                   : Outcome::warned;
}

std::string place_of(std::string_view path, const Json& finding) {
  std::string place(path);
  for (const char* part : {"member", "line", "column"}) {
    if (finding.has(part)) {
      place += ':' + finding[part].text();
    }
  }
  return finding.has("page") ? place + ":page " + finding["page"].text() : place;
}

uint64_t unlisted_findings(const Json& judged) {
  uint64_t left_out = 0;
  for (const auto& [severity, count] : judged["finding_counts"].members()) {
    left_out += count.count();
  }
  for (const Json& finding : judged["findings"].items()) {
    left_out -= std::min(left_out, std::max<uint64_t>(finding["count"].count(), 1));
  }
  return left_out;
}

} // namespace assay::report
