// A statement's bound plan, before it is optimized. Every name is resolved in it and every
// expression has a type, so rules judge what a statement does however it is written.
#pragma once

#include "base/json.hpp"

#include <functional>
#include <optional>

namespace assay::sql {
class SqlText;
}

namespace assay::sql::duckdb {

class Connection;

// An expression, and what takes its value.
struct Use {
  const Json& expression;
  const Json& parent;    // an expression or an operator
  std::string_view role; // the parent's key that leads to it, such as "children" or "orders"
  const Json& holder;    // the parent, or a part of it such as one condition of a join
};

class Plan {
public:
  // Nothing if DuckDB cannot write one for this statement.
  static std::optional<Plan> of(const Connection& connection, std::string_view sql);
  Plan(Plan&&) = default;

  const Json& root() const { return *operators_.front(); }
  const std::vector<const Json*>& operators() const { return operators_; }
  const std::vector<Use>& uses() const { return uses_; }

private:
  explicit Plan(Json plans);
  void collect(const Json& value, const Json& parent, std::string_view role, const Json& holder);

  Json::Array plans_; // its items stay where they are when it is moved
  std::vector<const Json*> operators_;
  std::vector<Use> uses_;
};

// Such as "LOGICAL_FILTER" or "COMPARE_EQUAL".
inline const std::string& kind_of(const Json& node) { return node["type"].text(); }
inline bool is_a(const Json& expression, std::string_view expression_class) {
  return expression["expression_class"].text() == expression_class;
}
const Json& type_of(const Json& expression);
// Such as "DECIMAL".
inline const std::string& type_id(const Json& expression) {
  return type_of(expression)["id"].text();
}
// Whether the type, or one nested in it, has this alias.
bool has_alias(const Json& type, std::string_view alias);
bool is_exact_number(const Json& expression);
inline uint64_t scale_of(const Json& expression) {
  return type_of(expression)["type_info"]["scale"].count();
}
// A cast that DuckDB has added to make two types fit. `text` is what the plan was made of.
bool is_unwritten_cast(const Json& expression, const SqlText& text);
// Such a cast of text or JSON to an exact number, which takes '7.4' for 7.
bool rounds_text(const Json& expression, const SqlText& text);
// Whether it picks a value from JSON. Its last child is the path.
bool picks_from_json(const Json& expression);
const Json& without_casts(const Json& expression);
// The text of a string literal, however it has been cast; else null.
const std::string* literal_text(const Json& expression);
// The operator whose expressions are the columns that this one gives.
const Json& projection_below(const Json& node);

} // namespace assay::sql::duckdb
