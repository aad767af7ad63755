#include "sql/duckdb/pitfalls.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

constexpr uint8_t digits_of_a_percentile = 4;
constexpr uint64_t widest_decimal = 38;

uint64_t scale_of(const Json& expression) {
  return type_of(expression)["type_info"]["scale"].count();
}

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
  if (const std::string* text = literal_text(value)) {
    return text->size() - std::min(text->find('.'), text->size() - 1) - 1 > scale_of(cast);
  }
  return type_id(value) == "DOUBLE" || scale_of(value) > scale_of(cast);
}

// DuckDB gives up decimals to fit two values into one type: in a CASE or a UNION of sums, a quoted
// number, the default of lag, and each step of a recursion. A cast that was written is the
// author's.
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
           (literal_text(cast) != nullptr || use.role == "default_expr" ||
            (type_of(cast)["type_info"]["width"].count() == widest_decimal &&
             type_id(cast["child"]) == "DECIMAL"));
  });
}

bool is_timestamp(const Json& expression) { return type_id(expression).starts_with("TIMESTAMP"); }

// A value that has times of day, and not a date that was widened or cut to its day or month.
bool has_times(const Json& expression) {
  const Json& bare = without_casts(expression);
  return is_timestamp(expression) && is_timestamp(bare) && is_a(bare, "BOUND_REF");
}

bool is_bare_date(const Json& expression) {
  const std::string* text = literal_text(expression);
  return text != nullptr ? text->find(':') == std::string::npos
                         : is_a(expression, "BOUND_CAST") && type_id(expression["child"]) == "DATE";
}

// The timestamp of a test that takes a date for its midnight, where the whole day may be meant.
const Json* cut_at_midnight(const Json& test, const std::string& kind) {
  const bool is_between = kind == "COMPARE_BETWEEN";
  const Json& left = test[is_between ? "input" : "left"];
  const Json& right = test[is_between ? "upper" : "right"];
  const bool is_equality = kind == "COMPARE_EQUAL" || kind == "COMPARE_NOTEQUAL";
  if (has_times(left) && is_bare_date(right) &&
      (is_equality || is_between || kind == "COMPARE_LESSTHANOREQUALTO" ||
       kind == "COMPARE_GREATERTHAN")) {
    return &left;
  }
  const bool is_mirrored =
      is_equality || kind == "COMPARE_GREATERTHANOREQUALTO" || kind == "COMPARE_LESSTHAN";
  return is_mirrored && has_times(right) && is_bare_date(left) ? &right : nullptr;
}

bool takes_zoned_time_apart(const Use& use) {
  const std::string& result = type_id(use.parent);
  return is_a(use.expression, "BOUND_REF") &&
         type_id(use.expression) == "TIMESTAMP WITH TIME ZONE" &&
         (is_a(use.parent, "BOUND_CAST")
              ? result == "DATE" || result == "TIME" || result == "TIMESTAMP"
              : is_a(use.parent, "BOUND_FUNCTION") && !use.parent["is_operator"].is_true() &&
                    use.parent["name"].text() != "timezone");
}

} // namespace

NumberTypes number_types_for(const Plan& plan, NumberTypes numbers) {
  for (const Use& use : plan.uses()) {
    if (interpolates(use.expression)) {
      numbers.extra_scale = digits_of_a_percentile;
    }
    if (kind_of(use.expression) == "OPERATOR_TRY") {
      numbers.width = Width::floating;
    }
  }
  if (rounds_unasked(plan)) {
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

std::vector<tables::Warning> warnings_about(const Plan& plan) {
  std::vector<tables::Warning> warnings;
  const auto add = [&](tables::Warning warning, const Json& value) {
    warning.column = without_casts(value)["alias"].text();
    if (std::ranges::count(warnings, warning.code, &tables::Warning::code) == 0) {
      warnings.push_back(std::move(warning));
    }
  };
  for (const Use& use : plan.uses()) {
    const std::string& kind =
        use.role == "conditions" ? use.holder["comparison"].text() : kind_of(use.holder);
    if (const Json* time = cut_at_midnight(use.holder, kind)) {
      add({"table.time-form",
           "a time is compared with a date alone, which means the midnight that starts that day",
           "to take in the whole day, compare CAST(x AS DATE) instead"},
          *time);
    }
    if (takes_zoned_time_apart(use)) {
      add({"table.time-zones", "the days and hours of a time with an offset are those of UTC",
           "for local ones, write x AT TIME ZONE 'Europe/Rome' with your zone"},
          use.expression);
    }
  }
  return warnings;
}

} // namespace assay::sql::duckdb
