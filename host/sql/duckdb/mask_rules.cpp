#include "sql/duckdb/mask_rules.hpp"

#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_first_argument(const Use& use) {
  return use.role == "children" && use.parent["children"].items().data() == &use.expression;
}

// Whether the value is handed on without being looked at.
bool is_passed_along(const Use& use) {
  const std::string& kind = kind_of(use.parent);
  const std::string& function = use.parent["name"].text();
  if (use.role == "expressions") {
    return is_among(kind, {"LOGICAL_PROJECTION", "LOGICAL_AGGREGATE_AND_GROUP_BY", "LOGICAL_WINDOW",
                           "LOGICAL_UNNEST"});
  }
  if (kind == "CASE_EXPR") {
    return &use.holder["when_expr"] != &use.expression;
  }
  if (use.role == "children" && is_among(function, {"struct_pack", "row", "list_value"})) {
    return true;
  }
  return kind == "BOUND_UNNEST" ||
         (is_first_argument(use) &&
          (is_among(kind, {"WINDOW_LAG", "WINDOW_LEAD", "WINDOW_FIRST_VALUE", "WINDOW_LAST_VALUE",
                           "WINDOW_NTH_VALUE"}) ||
           is_among(function, {"struct_extract", "array_extract", "list_extract", "first", "last",
                               "arbitrary"})));
}

// Whether all that matters is which values are NULL, and which are equal.
bool asks_only_for_equality(const Use& use) {
  const std::string& kind =
      use.role == "conditions" ? use.holder["comparison"].text() : kind_of(use.parent);
  const std::string& function = use.parent["name"].text();
  return is_among(use.role,
                  {"groups", "partitions", "distinct_targets", "duplicate_eliminated_columns"}) ||
         is_among(kind, {"COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM",
                         "COMPARE_NOT_DISTINCT_FROM", "COMPARE_IN", "COMPARE_NOT_IN",
                         "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL", "OPERATOR_COALESCE"}) ||
         (is_first_argument(use) &&
          is_among(function, {"count", "approx_count_distinct", "any_value", "mode", "list",
                              "array_agg", "arg_max", "arg_min", "max_by", "min_by"}));
}

bool is_token(std::string_view text) {
  constexpr std::string_view prefix = Pseudonymizer::token_prefix;
  return text.starts_with(prefix) &&
         text.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos;
}

// Other text never equals a token, whatever value that stands for.
bool is_null_or_token(const Json& expression) {
  const std::string* text = literal_text(expression);
  return without_casts(expression)["value"]["is_null"].is_true() ||
         (text != nullptr && is_token(*text));
}

// The first expression of this type that is used for more than passing along or, if allowed,
// equality.
const Json* first_misuse(const Plan& plan, std::string_view alias, bool has_equality) {
  for (const Use& use : plan.uses()) {
    if (!has_alias(type_of(use.expression), alias)) {
      continue;
    }
    // Text that only stands in for NULL is compared with nothing.
    const bool fills_a_gap = literal_text(use.expression) != nullptr &&
                             is_among(kind_of(use.parent), {"OPERATOR_COALESCE", "CASE_EXPR"});
    const bool is_made_up =
        is_a(use.expression, "BOUND_CAST") && !is_null_or_token(use.expression) && !fills_a_gap;
    if (is_made_up || !(is_passed_along(use) || (has_equality && asks_only_for_equality(use)))) {
      return &use.expression;
    }
  }
  // These compare whole rows, with no expression to show it.
  for (const Json* node : plan.operators()) {
    const bool compares_rows =
        is_among(kind_of(*node), {"LOGICAL_EXCEPT", "LOGICAL_INTERSECT"}) ||
        (is_among(kind_of(*node), {"LOGICAL_UNION", "LOGICAL_RECURSIVE_CTE"}) &&
         !(*node)["setop_all"].is_true() && !(*node)["union_all"].is_true());
    for (const Json& column : projection_below(*node)["expressions"].items()) {
      if (compares_rows && !has_equality && has_alias(type_of(column), alias)) {
        return &column;
      }
    }
  }
  return nullptr;
}

struct MaskedKeys {
  std::vector<std::string> masked{};
  std::vector<std::string> above{"$"}; // whose values hold masked ones
};

// Whether a JSON path may pass through one of these keys, or end at one.
bool may_reach(const Json& path, const std::vector<std::string>& keys, bool must_end) {
  const std::string* text = literal_text(path);
  if (text == nullptr) {
    return !is_a(without_casts(path), "BOUND_CONSTANT") || type_id(path) == "LIST";
  }
  std::string steps = *text;
  std::ranges::replace_if(
      steps,
      [](char letter) { return std::string_view("/[]\"").find(letter) != std::string::npos; }, '.');
  std::vector<std::string> names = split(steps, '.');
  std::erase_if(names, [](const std::string& name) {
    return name.find_first_not_of("0123456789#-*") == std::string::npos;
  });
  names.erase(names.begin(), names.end() - (must_end && !names.empty() ? 1 : std::ssize(names)));
  return text->find(".*") != std::string::npos ||
         std::ranges::find_first_of(names, keys) != names.end();
}

// A column of the result, by which nothing is then sorted or compared.
bool is_only_shown(const Use& use, const Plan& plan) {
  const Json* node = &plan.root();
  while (kind_of(*node) == "LOGICAL_LIMIT" || kind_of(*node) == "LOGICAL_ORDER_BY") {
    for (const Json& order : (*node)["orders"].items()) {
      const Json::Array& columns = use.parent["expressions"].items();
      const uint64_t index = order["expression"]["index"].count();
      if (!is_a(order["expression"], "BOUND_REF") ||
          (index < columns.size() && &columns[index] == &use.expression)) {
        return false;
      }
    }
    node = &(*node)["children"].items().at(0);
  }
  return node == &use.parent && kind_of(*node) == "LOGICAL_PROJECTION";
}

// JSON whose masked keys hold stand-ins may be shown, and its other keys picked and used.
bool misuses_json(const Plan& plan, const MaskedKeys& keys) {
  const auto is_misused = [&](const Use& use) {
    if (picks_from_json(use.expression)) {
      const Json& path = use.expression["children"].items().back();
      return !is_only_shown(use, plan) &&
             (may_reach(path, keys.masked, false) ||
              (!picks_from_json(use.parent) && may_reach(path, keys.above, true)));
    }
    const bool asks_for_shape =
        is_among(kind_of(use.parent), {"OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"}) ||
        (use.parent["name"].text() == "count" &&
         use.parent["aggregate_type"].text() == "NON_DISTINCT") ||
        is_among(use.parent["name"].text(),
                 {"json_keys", "json_exists", "json_array_length", "json_valid"});
    return is_a(use.expression, "BOUND_REF") && has_alias(type_of(use.expression), "JSON") &&
           !is_passed_along(use) && !picks_from_json(use.parent) && !asks_for_shape;
  };
  return std::ranges::any_of(plan.uses(), is_misused) ||
         std::ranges::any_of(plan.operators(), [](const Json* node) {
           return is_among((*node)["name"].text(), {"json_each", "json_tree"});
         });
}

void enforce_masked_keys(const Plan& plan, const Scope& scope) {
  MaskedKeys keys;
  std::string name;
  for (const ScopeColumn* column : scope.columns()) {
    if (column->data != nullptr && column->data->info().has_masked_keys) {
      std::ranges::copy(column->data->info().masked_keys, std::back_inserter(keys.masked));
      for (const KeyMask& key : column->data->info().mask.keys) {
        std::ranges::copy(split(key.is_whole ? key.path : "", '.'), std::back_inserter(keys.above));
      }
      name = column->name;
    }
  }
  if (!name.empty() && misuses_json(plan, keys)) {
    refuse("Refused: `{0}` holds JSON with keys that are masked as personal data ({1}), so these "
           "can only be shown; pick other keys with {0} ->> '$.key'",
           name, join(keys.masked, ", "));
  }
}

} // namespace

bool needs_unloaded_columns(const Plan& plan) {
  return first_misuse(plan, unloaded_alias, false) != nullptr ||
         std::ranges::any_of(
             projection_below(plan.root())["expressions"].items(),
             [](const Json& column) { return has_alias(type_of(column), unloaded_alias); });
}

void enforce_masks(const Plan& plan, const Scope& scope, const SqlText& text, const Mask& mask) {
  for (const std::string_view alias : {masked_alias, token_alias}) {
    if (const Json* misuse = first_misuse(plan, alias, alias == token_alias)) {
      refuse_use(alias, (*misuse)["alias"].text(), scope, text, mask);
    }
  }
  // Whoever asks for such a column by name learns why, and not from a column of stars.
  for (const Json& shown : projection_below(plan.root())["expressions"].items()) {
    const std::string& name = shown["alias"].text();
    if (!mask.makes_tokens() && has_alias(type_of(shown), masked_alias) &&
        text.names_column(name)) {
      refuse_use(masked_alias, name, scope, text, mask);
    }
  }
  enforce_masked_keys(plan, scope);
}

void refuse_use(std::string_view alias, std::string_view name, const Scope& scope,
                const SqlText& text, const Mask& mask) {
  std::vector<const ScopeColumn*> columns = scope.columns();
  const auto likelihood = [&](const ScopeColumn* column) {
    return std::tuple(column->has_alias(alias), column->name == name, text.mentions(column->name));
  };
  const auto likeliest = std::ranges::max_element(columns, {}, likelihood);
  const std::string column(likeliest == columns.end() ? name : (*likeliest)->name);
  if (alias == token_alias) {
    refuse("Refused: {}. Its tokens can be shown, counted, grouped, and joined with other tokens. "
           "They cannot be searched, sorted, changed or compared with text, as the answer would be "
           "wrong; leave that out",
           mask.explain(column));
  }
  refuse("Refused: {}. It can only be shown as *** by SELECT *; name the other columns, or write "
         "* EXCLUDE ({})",
         mask.explain(column), quote_identifier(column));
}

} // namespace assay::sql::duckdb
