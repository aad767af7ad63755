#include "sql/duckdb/lineage.hpp"

#include "base/text.hpp"
#include "sql/duckdb/scan.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

// For each column of an operator, whether it is personal. Those past the end count as personal.
using Taint = std::vector<bool>;

bool is_tainted(const Json& value, const Taint& input) {
  if (is_a(value, "BOUND_REF")) {
    return value["index"].count() >= input.size() || input[value["index"].count()];
  }
  const auto is_part_tainted = [&](const Json& part) { return is_tainted(part, input); };
  return value["name"].text() != "count" &&
         (std::ranges::any_of(value.items(), is_part_tainted) ||
          std::ranges::any_of(value.members(), is_part_tainted, &Json::Member::value));
}

Taint taint_of(const Json& node, const Scope& scope) {
  const std::string& kind = kind_of(node);
  const Json::Array& children = node["children"].items();
  Taint output;
  if (kind == "LOGICAL_GET" && node["name"].text() == scan_function) {
    const ScopeTable& table = scope.tables().at(node["parameters"].items().at(0)["value"].count());
    for (const Json& read : node["column_indexes"].items()) {
      output.push_back(table.columns.at(read["index"].count()).is_personal);
    }
    return output;
  }
  if (children.empty() || kind == "LOGICAL_MATERIALIZED_CTE") {
    return children.empty() ? output : taint_of(children.back(), scope);
  }
  // A join's first columns are those of its left side.
  const Taint input = taint_of(children.front(), scope);
  if (kind == "LOGICAL_PROJECTION" || kind == "LOGICAL_AGGREGATE_AND_GROUP_BY") {
    for (const char* key : {"groups", "expressions"}) {
      for (const Json& expression : node[key].items()) {
        output.push_back(is_tainted(expression, input));
      }
    }
    return output;
  }
  const bool keeps_input =
      contains({"LOGICAL_FILTER", "LOGICAL_ORDER_BY", "LOGICAL_LIMIT", "LOGICAL_DISTINCT",
                "LOGICAL_WINDOW", "LOGICAL_UNNEST", "LOGICAL_CROSS_PRODUCT"},
               kind) ||
      contains({"INNER", "LEFT", "SEMI", "ANTI", "MARK", "SINGLE"}, node["join_type"].text());
  return keeps_input && !node["delim_flipped"].is_true() ? input : output;
}

} // namespace

std::vector<bool> personal_results(const Plan* plan, const Scope& scope, size_t width) {
  if (std::ranges::none_of(scope.columns(), &ScopeColumn::is_personal)) {
    return Taint(width, false);
  }
  Taint results = plan == nullptr ? Taint{} : taint_of(plan->root(), scope);
  results.resize(width, true);
  return results;
}

} // namespace assay::sql::duckdb
