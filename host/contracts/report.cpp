#include "contracts/report.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace assay::contracts {
namespace {

constexpr std::array severities{Severity::error, Severity::unchecked, Severity::warning};

uint64_t count_of(const Json& finding) { return std::max<uint64_t>(finding["count"].count(), 1); }

uint64_t listed_count(const Json& listed, std::string_view key, std::string_view value) {
  uint64_t sum = 0;
  for (const Json& finding : listed.items()) {
    sum += finding[key].text() == value ? count_of(finding) : 0;
  }
  return sum;
}

void put_gravest_first(Json& listed) {
  // The names happen to sort as the severities do.
  std::ranges::stable_sort(listed.items(), {}, [](const Json& finding) -> const std::string& {
    return finding["severity"].text();
  });
}

void add_levels(const std::string& prefix, const Json& table, Json::Object& levels) {
  for (const auto& [name, value] : table.members()) {
    if (value.is_object()) {
      add_levels(prefix + name + '.', value, levels);
    } else {
      levels.push_back({prefix + name, value});
    }
  }
}

struct Change {
  std::string level;
  std::string origin{};
};

// The last rule wins, and within a rule the closest code.
std::optional<Change> asked_change(const std::string& code, const std::vector<const Json*>& rules) {
  std::optional<Change> change;
  for (const Json* rule : rules) {
    const Json levels = levels_of(*rule);
    for (const std::string& key : {std::string("*"), code.substr(0, code.find('.')) + ".*", code}) {
      if (levels.has(key)) {
        change = Change{levels[key].text(), (*rule)["origin"].text()};
      }
    }
  }
  return change;
}

Change change_for(const Json& finding, const std::vector<const Json*>& rules,
                  const Offering* validated) {
  const std::string& code = finding["code"].text();
  const std::string& severity = finding["severity"].text();
  Change change = asked_change(code, rules).value_or(Change{severity});
  const bool ended_check = severity == "error" && validated != nullptr &&
                           !contains(validated->details["reads_past"].strings(), code);
  if ((severity == "unchecked" || ended_check) && change.level != "error") {
    change.level = "unchecked";
  } else if (severity == "error" && change.level == "ignore") {
    change.level = "warning";
  }
  return change;
}

} // namespace

Json report_of(Json listed, const Findings& all) {
  Json report = report_of(std::move(listed));
  for (const Severity severity : severities) {
    report.slot("finding_counts").set(severity_name(severity), all.total(severity));
  }
  return report;
}

Json report_of(Json listed) {
  Json report;
  for (const Severity severity : severities) {
    const std::string_view name = severity_name(severity);
    report.slot("finding_counts").set(name, listed_count(listed, "severity", name));
  }
  put_gravest_first(report.set("findings", std::move(listed)));
  return report;
}

void merge_into(Json& report, const Json& other) {
  for (auto& [severity, count] : report.slot("finding_counts").members()) {
    count = count.count() + other["finding_counts"][severity].count();
  }
  for (const Json& finding : other["findings"].items()) {
    report.slot("findings").push(finding);
  }
  put_gravest_first(report.slot("findings"));
}

Finding finding_of_warning(const Json& warning) {
  return {.severity = Severity::warning,
          .code = warning["code"].text(),
          .message = warning["message"].text(),
          .help = warning["help"].text(),
          .line = warning["line"].count(),
          .count = count_of(warning)};
}

Finding no_rows() {
  return {.severity = Severity::warning,
          .code = "contract.no-rows",
          .message = "the table has no rows",
          .help = "check that the export finished"};
}

Json::Object levels_of(const Json& rule) {
  Json::Object levels;
  add_levels("", rule["severity"], levels);
  return levels;
}

void set_severities(Json& report, const std::vector<const Json*>& rules, const Findings* all,
                    const Offering* validated) {
  if (std::ranges::none_of(rules, [](const Json* rule) { return rule->has("severity"); })) {
    return;
  }
  Json counts = report["finding_counts"];
  Json& listed = report.slot("findings");
  std::set<std::string> moved_codes;
  for (Json& finding : listed.items()) {
    const std::string code = finding["code"].text();
    const std::string severity = finding["severity"].text();
    const auto [level, origin] = change_for(finding, rules, validated);
    if (level == severity) {
      continue;
    }
    if (moved_codes.insert(code).second) {
      const uint64_t moved =
          std::min(counts[severity].count(),
                   all != nullptr ? all->total(code) : listed_count(listed, "code", code));
      counts.set(severity, counts[severity].count() - moved);
      counts.set(level, counts[level].count() + moved);
    }
    finding.set("severity", level);
    finding.set("rule", origin);
    if (level == "unchecked") {
      finding.set("message", finding["message"].text() + "; the check could not go past it");
    }
  }
  std::erase_if(listed.items(),
                [](const Json& finding) { return finding["severity"].text() == "ignore"; });
  put_gravest_first(listed);
  for (auto& [severity, count] : report.slot("finding_counts").members()) {
    // One code can come with two severities.
    count =
        std::max(counts[severity].count(), listed_count(report["findings"], "severity", severity));
  }
}

void fail_what_was_left_out(Json& report, const Offering& format,
                            const std::vector<const Json*>& rules) {
  const std::vector<std::string> codes = format.details["leaves_out"].strings();
  Json& counts = report.slot("finding_counts");
  for (Json& finding : report.slot("findings").items()) {
    const std::string code = finding["code"].text();
    if (finding["severity"].text() != "warning" || !contains(codes, code) ||
        asked_change(code, rules)) {
      continue;
    }
    counts.set("warning", counts["warning"].count() - count_of(finding));
    counts.set("error", counts["error"].count() + count_of(finding));
    finding.set("severity", "error");
    finding.set("message", finding["message"].text() + ", so the contract does not cover it");
    finding.set("help", fmt::format(R"({}. A rule can excuse it: severity = {{ "{}" = "ignore" }})",
                                    finding["help"].text(), code));
  }
  put_gravest_first(report.slot("findings"));
}

void move_raised_warnings(Json& validation, Json& contract) {
  if (!validation.has("findings")) {
    return;
  }
  Json::Array& raised = contract.slot("findings").items();
  Json kept = Json::array();
  for (Json warning : validation["findings"].items()) {
    const auto error = std::ranges::find_if(raised, [&](const Json& finding) {
      return finding["severity"] == "error" && finding["code"] == warning["code"] &&
             finding["line"] == warning["line"];
    });
    if (warning["severity"] != "warning" || error == raised.end()) {
      kept.push(std::move(warning));
      continue;
    }
    Json& warnings = validation.slot("finding_counts").slot("warning");
    warnings = warnings.count() - count_of(warning);
    warning.update(*error);
    *error = std::move(warning);
  }
  validation.set("findings", std::move(kept));
}

} // namespace assay::contracts
