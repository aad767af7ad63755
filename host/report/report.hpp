// What the HTML, SARIF and JUnit reports say, whichever command made them.
#pragma once

#include "base/json.hpp"

#include <functional>

namespace assay::report {

// Gravest first.
enum class Outcome : uint8_t { error, failed, warned, unjudged, passed };
std::string_view outcome_name(Outcome outcome);
// By its severity.
Outcome outcome_of(const Json& finding);

// A file, or a rule of the policy.
struct Entry {
  std::string path;
  Outcome outcome;
  std::string status; // in a word, such as "invalid" or "moved"
  std::string format{};
  std::string size{};
  std::string sha256{};
  Json::Array findings{}; // each as from Finding::to_json
  uint64_t more_findings = 0;
  // Only HTML shows these.
  Json::Array checks{}; // from check_lines
  Json::Array drift{};  // from baseline::measure_drift
};

struct Figure {
  uint64_t count;
  std::string label;
  Outcome outcome;
};

struct Report {
  std::string title;
  std::string subject;
  // Together they cover everything once.
  std::vector<Figure> figures{};
  // What was left out, or is otherwise worth knowing first.
  std::vector<std::string> notes{};
  bool is_cut_short = false;
  size_t size = 0;
  std::function<Entry(size_t index)> entry{};
  Json::Array profiles{};
};

using Write = std::function<void(std::string_view)>;

void write_html(const Report& report, const Write& write);
void write_sarif(const Report& report, const Write& write);
void write_junit(const Report& report, const Write& write);

// "orders.csv:42:18", "book.xlsx:xl/workbook.xml:3:9" or "shop.db:page 7".
std::string place_of(std::string_view path, const Json& finding);
// How many findings a validation or a contract counted and did not list.
uint64_t unlisted_findings(const Json& judged);

} // namespace assay::report
