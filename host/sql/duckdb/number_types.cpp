#include "sql/duckdb/number_types.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

constexpr uint8_t digits_of_a_percentile = 4;
constexpr uint64_t widest_decimal = 38;

bool interpolates(const Json& expression) {
  return type_id(expression) != "DOUBLE" &&
         contains({"median", "quantile_cont", "mad"}, expression["name"].text()) &&
         type_id(expression["children"].items().at(0)) == "DECIMAL";
}

bool drops_decimals(const Json& cast) {
  if (!is_a(cast, "BOUND_CAST") || type_id(cast) != "DECIMAL") {
    return false;
  }
  const Json& value = cast["child"];
  if (is_a(without_casts(value), "BOUND_CONSTANT") &&
      without_casts(value)["value"]["value"].text() == "0") {
    return false;
  }
  return type_id(value) == "DOUBLE" || scale_of(value) > scale_of(cast);
}

// DuckDB gives up decimals to fit two values into one type: in a CASE or a UNION of sums, the
// default of lag, and each step of a recursion. A cast that was written is the author's.
bool rounds_unasked(const Plan& plan) {
  for (const Json* node : plan.operators()) {
    if (kind_of(*node) == "LOGICAL_RECURSIVE_CTE" &&
        std::ranges::any_of(
            projection_below((*node)["children"].items().back())["expressions"].items(),
            drops_decimals)) {
      return true;
    }
  }
  return std::ranges::any_of(plan.uses(), [](const Use& use) {
    const Json& cast = use.expression;
    return drops_decimals(cast) &&
           (use.role == "default_expr" ||
            (type_of(cast)["type_info"]["width"].count() == widest_decimal &&
             type_id(cast["child"]) == "DECIMAL"));
  });
}

bool spells_decimal(const Use& use) {
  return type_id(use.expression) == "DECIMAL" && type_id(use.parent) == "VARCHAR";
}

} // namespace

NumberTypes number_types_for(const Plan& plan, NumberTypes numbers) {
  for (const Use& use : plan.uses()) {
    if (interpolates(use.expression)) {
      numbers.extra_scale = digits_of_a_percentile;
    }
    if (kind_of(use.expression) == "OPERATOR_TRY") {
      numbers.width = std::max(numbers.width, Width::wide);
    }
  }
  if (rounds_unasked(plan) ||
      (numbers.extra_scale > 0 && std::ranges::any_of(plan.uses(), spells_decimal))) {
    numbers.width = Width::floating;
  }
  return numbers;
}

bool may_overflow(const Plan& plan) {
  return std::ranges::any_of(plan.uses(), [](const Use& use) {
    const std::string& type = type_id(use.expression);
    return (type == "DECIMAL" || type == "INTEGER") && !is_a(use.expression, "BOUND_REF") &&
           !is_a(without_casts(use.expression), "BOUND_CONSTANT");
  });
}

} // namespace assay::sql::duckdb
