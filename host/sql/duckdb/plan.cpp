#include "sql/duckdb/plan.hpp"

#include "base/text.hpp"
#include "sql/duckdb/connection.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {

std::optional<Plan> Plan::of(const Connection& connection, std::string_view sql) {
  const std::string text = connection.call("json_serialize_plan", sql);
  try {
    Json answer = Json::parse_bytes(text);
    if (answer["plans"].items().size() == 1) {
      return Plan(std::move(answer.slot("plans")));
    }
  } catch (const Error&) {
    // It is nested too deeply, or has a constant such as NaN, which JSON cannot hold.
  }
  return std::nullopt;
}

Plan::Plan(Json plans) : plans_(std::move(plans.items())) {
  collect(plans_.front(), plans_.front(), "", plans_.front());
}

// It knows no key but the two that mark a node, so no expression can hide from it.
void Plan::collect(const Json& value, const Json& parent, std::string_view role,
                   const Json& holder) {
  for (const Json& item : value.items()) {
    collect(item, parent, role, holder);
  }
  const bool is_expression = value.has("expression_class");
  const bool is_operator = kind_of(value).starts_with("LOGICAL_");
  if (is_expression) {
    uses_.push_back({value, parent, role, holder});
  } else if (is_operator) {
    operators_.push_back(&value);
  }
  const bool is_node = is_expression || is_operator;
  for (const auto& [key, member] : value.members()) {
    collect(member, is_node ? value : parent, is_node ? key : role, value);
  }
}

const Json& type_of(const Json& expression) {
  return is_a(expression, "BOUND_CONSTANT") ? expression["value"]["type"]
                                            : expression["return_type"];
}

bool has_alias(const Json& type, std::string_view alias) {
  return type["alias"].text() == alias ||
         std::ranges::any_of(type.items(),
                             [&](const Json& item) { return has_alias(item, alias); }) ||
         std::ranges::any_of(type.members(),
                             [&](const auto& member) { return has_alias(member.value, alias); });
}

bool is_exact_number(const Json& expression) {
  return contains({"INTEGER", "BIGINT", "HUGEINT", "DECIMAL"}, type_id(expression));
}

bool is_unwritten_cast(const Json& expression, const SqlText& text) {
  if (!is_a(expression, "BOUND_CAST")) {
    return false;
  }
  const Json& place = expression["query_location"];
  const size_t at = place.is_integer() ? text.token_at(place.count()) : text.size();
  return at < text.size() && (place == expression["child"]["query_location"] ||
                              !contains({"cast", "try_cast", ":"}, text[at].key));
}

bool rounds_text(const Json& expression, const SqlText& text) {
  const Json& value = expression["child"];
  return is_unwritten_cast(expression, text) && is_exact_number(expression) &&
         type_id(value) == "VARCHAR" && !is_a(value, "BOUND_CONSTANT");
}

bool picks_from_json(const Json& expression) {
  return contains({"->>", "json_extract", "json_extract_string", "json_extract_path",
                   "json_extract_path_text", "json_value"},
                  expression["name"].text());
}

const Json& without_casts(const Json& expression) {
  return is_a(expression, "BOUND_CAST") ? without_casts(expression["child"]) : expression;
}

const std::string* literal_text(const Json& expression) {
  const Json& bare = without_casts(expression);
  const Json& value = bare["value"]["value"];
  return is_a(bare, "BOUND_CONSTANT") && value.is_string() ? &value.text() : nullptr;
}

const Json& projection_below(const Json& node) {
  const Json::Array& children = node["children"].items();
  if (kind_of(node) == "LOGICAL_PROJECTION" || children.empty()) {
    return node;
  }
  return projection_below(kind_of(node) == "LOGICAL_MATERIALIZED_CTE" ? children.back()
                                                                      : children.front());
}

} // namespace assay::sql::duckdb
