#include "contracts/rules.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "contracts/codes.hpp"
#include "contracts/report.hpp"

namespace assay::contracts {
namespace {

Finding absence(const Json& rule, bool are_all) {
  const std::string& pattern = rule["match"].text();
  if (!rule["required"].is_true()) {
    return {.severity = Severity::warning,
            .code = "contract.no-match",
            .message = fmt::format("no scanned file matches `{}`", pattern),
            .help = "correct the rule's `match`; set `required = true` if the file must be there"};
  }
  if (!are_all) {
    return {.severity = Severity::unchecked,
            .code = "contract.missing-file",
            .message = fmt::format("the scan was cut short before any file matched `{}`", pattern),
            .help = "raise the limit that cut it short"};
  }
  return {.code = "contract.missing-file",
          .message = fmt::format("a file is required, and none matches `{}`", pattern),
          .help = "add the file, or look for it under another name"};
}

bool measures(const Json& rule) {
  return rule.has("min_rows") || rule.has("max_rows") || rule.has("freshness");
}

void require_sense_of(const Json& rule, const Catalog& catalog) {
  if (trim(rule["match"].text()).empty() || rule["match"].text().ends_with('/')) {
    fail("`match` must be a pattern for files, such as *.csv or drops/**");
  }
  for (const char* key : {"resources", "max_failing"}) {
    if (rule.has(key) && !rule.has("schema") && !rule.has("sql")) {
      fail("`{}` has no effect without `schema` or `sql`", key);
    }
  }
  for (const char* key : {"table", "parts"}) {
    const bool shares_allowance = std::string_view(key) == "parts" && rule.has("max_failing");
    if (rule.has(key) && !rule.has("schema") && !measures(rule) && !shares_allowance) {
      fail("`{}` has no effect without `schema`, a row count or `freshness`", key);
    }
  }
  if (rule.has("max_failing")) {
    Bound::at_most(rule["max_failing"].text());
  }
  queries_of(rule);
  for (const auto& [key, owner] :
       {std::pair{"formats", "schema"}, {"dialect", "sql"}, {"message", "sql"}}) {
    if (rule.has(key) && !rule.has(owner)) {
      fail("`{}` has no effect without `{}`", key, owner);
    }
  }
  if (rule.has("format")) {
    catalog.format_called(rule["format"].text());
  }
  for (const auto& [resource, pattern] : rule["resources"].members()) {
    if (!pattern.is_string() || pattern.text().empty()) {
      fail("the resource `{0}` must be a pattern for files, such as {0}-*.csv", resource);
    }
  }
  for (const auto& [code, level] : levels_of(rule)) {
    if (!contains({"error", "warning", "ignore"}, level.text())) {
      fail("the severity of `{}` must be error, warning or ignore", code);
    }
    require_known_code(code, catalog);
  }
}

} // namespace

bool binds(const Json& rule) { return rule.has("schema") || rule.has("sql") || measures(rule); }

std::vector<QueryCheck> queries_of(const Json& rule) {
  std::vector<QueryCheck> queries;
  if (rule.has("sql")) {
    queries.push_back({.sql = rule["sql"].text(),
                       .message = rule["message"].text(),
                       .dialect = rule["dialect"].text()});
  }
  Bound rows;
  if (rule.has("min_rows")) {
    rows.limits.push_back({Bound::Relation::at_least, rule["min_rows"].real()});
  }
  if (rule.has("max_rows")) {
    rows.limits.push_back({Bound::Relation::at_most, rule["max_rows"].real()});
  }
  if (!rows.limits.empty()) {
    if (!rows.admits(rows.limits.front().value)) {
      fail("`min_rows` is above `max_rows`");
    }
    queries.push_back(QueryCheck::of_row_count(std::move(rows)));
  }
  if (const Json* freshness = rule.find("freshness")) {
    if (!freshness->has("column") || !freshness->has("max_age")) {
      fail(R"(`freshness` needs both keys, as in {{ column = "ordered", max_age = "2 days" }})");
    }
    queries.push_back(QueryCheck::of_freshness((*freshness)["column"].text(),
                                               seconds_of((*freshness)["max_age"].text())));
  }
  return queries;
}

void RowTally::add(const Json& report) {
  rows += report["facts"]["rows"].count();
  failing += report["facts"]["failing_rows"].count();
}

void allow_failing_rows(Json& report, const Json& rule, const RowTally* whole) {
  if (!rule.has("max_failing") || !report["facts"].has("failing_rows")) {
    return;
  }
  const Bound bound = Bound::at_most(rule["max_failing"].text());
  RowTally own;
  own.add(report);
  const auto [rows, failing] = whole != nullptr ? *whole : own;
  report.slot("facts").set("max_failing", rule["max_failing"]);
  if ((bound.is_percent && rows == 0) || !bound.admits(static_cast<double>(failing), rows)) {
    return;
  }
  Json lowering = Json::object({{"origin", rule["origin"]}});
  for (const Json& test : report["facts"]["tests"].items()) {
    lowering.slot("severity").set(test["code"].text(), "warning");
  }
  set_severities(report, {&lowering}, nullptr);
}

Rules::Rules(const Policy& policy) : packing_(policy.packing()) {
  for (const Json& rule : policy["files"].items()) {
    rules_.emplace_back(Glob::anywhere(rule["match"].text()), &rule);
  }
  for (const Json& connection : policy["connections"].items()) {
    connections_.push_back(connection["name"].text());
  }
}

std::vector<const Json*> Rules::for_file(std::string_view path) const {
  std::vector<const Json*> matching;
  for (const auto& [pattern, rule] : rules_) {
    if (packing_.matches(pattern, path)) {
      matching.push_back(rule);
    }
  }
  return matching;
}

Json Rules::unmatched(size_t count, const std::function<std::string_view(size_t)>& path,
                      bool are_all) const {
  Json findings = Json::array();
  for (const auto& [pattern, rule] : rules_) {
    size_t index = 0;
    while (index < count && !packing_.matches(pattern, path(index))) {
      ++index;
    }
    const bool is_optional =
        (*rule)["required"] == Json(false) || contains(connections_, (*rule)["match"].text());
    if (index == count && !is_optional) {
      findings.push(absence(*rule, are_all).to_json()).set("rule", (*rule)["origin"]);
    }
  }
  return findings;
}

Json::Array Rules::unopened(const std::vector<std::string>& paths) const {
  Json::Array findings;
  for (const auto& [pattern, rule] : rules_) {
    Finding finding{.severity = Severity::unchecked,
                    .code = "contract.not-applied",
                    .help = "check it by its path with `assay check`, or exclude it from the root",
                    .count = 0};
    for (const std::string& path : paths) {
      if (binds(*rule) && packing_.matches(pattern, path) && finding.count++ == 0) {
        finding.message = fmt::format("{} is a link or a special file, and was not opened", path);
      }
    }
    if (finding.count > 0) {
      findings.emplace_back(finding.to_json()).set("rule", (*rule)["origin"]);
    }
  }
  return findings;
}

void Rules::require_sense(const Catalog& catalog) const {
  for (const auto& [pattern, rule] : rules_) {
    try {
      require_sense_of(*rule, catalog);
    } catch (const Error& error) {
      fail("{}: {}", (*rule)["origin"].text(), error.what());
    }
  }
}

} // namespace assay::contracts
