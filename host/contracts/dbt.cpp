// A dbt properties file: the tests and constraints of its models, seeds, snapshots and sources.
#include "base/text.hpp"
#include "contracts/translation.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Relation = Bound::Relation;

bool has_template(const Json& value) {
  const std::string text = value.dump_bytes();
  return text.find("{{") != std::string::npos || text.find("{%") != std::string::npos;
}

// `orders` for ref('orders'), source('shop', 'orders') or shop.orders.
std::string relation_name(const std::string& text) {
  const size_t end = text.find_last_of("'\"");
  if (end == std::string::npos || end == 0) {
    return text.substr(text.rfind('.') + 1);
  }
  const size_t begin = text.rfind(text[end], end - 1) + 1;
  return text.substr(begin, end - begin);
}

// The Table Schema type for a warehouse's, or `any`.
std::string field_type(std::string_view data_type) {
  static const std::map<std::string, const char*> types{
      {"integer", "int integer bigint smallint tinyint int2 int4 int8 int64"},
      {"number", "numeric decimal number float float4 float8 float64 double real bignumeric"},
      {"boolean", "bool boolean"},
      {"date", "date"},
      {"time", "time"},
      {"datetime", "datetime timestamp timestamptz timestamp_ntz timestamp_tz timestamp_ltz"}};
  const std::string word = ascii_lower(data_type.substr(0, data_type.find_first_of("( ")));
  for (const auto& [type, names] : types) {
    if (contains(split(names, ' '), word)) {
      return type;
    }
  }
  return "any";
}

// An entry of `tests`, in any of its three spellings.
struct Test {
  Test(const Json& entry, std::string own_column) : column(std::move(own_column)) {
    if (entry.is_string()) {
      name = entry.text();
    } else if (entry.has("test_name")) {
      name = entry["test_name"].text();
      settings = entry;
    } else if (entry.members().size() == 1) {
      name = entry.members().front().key;
      settings = entry.members().front().value;
    } else {
      fail("a test must be a name, or one name with its arguments indented below it");
    }
    for (const char* group : {"arguments", "config"}) {
      settings.update(Json(settings[group]));
    }
    column = settings.has("column_name") ? settings["column_name"].text() : column;
  }

  const Json& operator[](std::string_view key) const { return settings[key]; }

  std::string name;
  std::string column;
  Json settings = Json::object();
};

// One model, seed, snapshot or table of a source.
class NodeReader {
public:
  NodeReader(Translation& source, const Json& node, TableContract& table)
      : source_(source), node_(node), table_(table), schema_(table.schema) {}

  // `parent` is its source, if any.
  void run(const Json& parent) {
    table_.names = {required_text(node_, "name")};
    for (const Json* alias : {&node_["identifier"], &setting(node_, "alias")}) {
      if (alias->is_string()) {
        table_.names.push_back(alias->text());
      }
    }
    // Only an enforced contract says which columns there are.
    const bool is_enforced = setting(node_, "contract")["enforced"].is_true();
    schema_.extra_columns = is_enforced ? TableSchema::Extra::refused : TableSchema::Extra::allowed;
    for_each_in(node_, "columns", [&](const Json& column) {
      const std::string& name = required_text(column, "name");
      if (is_enforced) {
        schema_.add_field(
            Json::object({{"name", name}, {"type", field_type(column["data_type"].text())}}),
            source_.context.mask());
      }
    });
    for_each_in(node_, "columns",
                [&](const Json& column) { add_all(column, column["name"].text()); });
    add_all(node_, "");
    add_freshness(parent);
    if (node_.has("versions")) {
      source_.not_applied(table_, node_["versions"],
                          fmt::format("`versions` of `{}`", table_.names[0]),
                          "it is unclear which version the file is");
    }
  }

private:
  static const Json& setting(const Json& owner, const char* key) {
    return owner["config"].has(key) ? owner["config"][key] : owner[key];
  }

  SchemaField& field(const std::string& name) {
    if (name.empty()) {
      fail("this needs a column");
    }
    return std::ranges::count(schema_.fields, name, &SchemaField::name) > 0
               ? schema_.field_named(name)
               : schema_.add_field(Json::object({{"name", name}}), source_.context.mask());
  }

  std::vector<std::string> fields(std::vector<std::string> names) {
    for (const std::string& name : names) {
      field(name);
    }
    return names;
  }

  void add_all(const Json& owner, const std::string& column) {
    source_.warn_of_misspellings(table_, owner, "tests data_tests columns constraints");
    for (const char* key : {"tests", "data_tests"}) {
      for_each_in(owner, key, [&](const Json& entry) { add_test(entry, Test(entry, column)); });
    }
    for_each_in(owner, "constraints", [&](const Json& entry) { add_constraint(entry, column); });
  }

  void add_test(const Json& entry, const Test& test) {
    if (test["enabled"] == Json(false)) {
      return;
    }
    if (const std::string why = obstacle_to(test); !why.empty()) {
      not_applied(entry, test.name, test.column, why);
      return;
    }
    const bool is_warning = ascii_lower(test["severity"].text()) == "warn";
    if (!is_warning && add_range(test)) {
      return;
    }
    if (Demand* demand = add_demand(test)) {
      demand->is_warning = is_warning;
      if (const auto allowed = allowed_by(test)) {
        demand->allow(*allowed);
      }
    } else if (auto query = query_for(test)) {
      query->is_warning = is_warning;
      table_.queries.push_back(std::move(*query));
    } else {
      not_applied(entry, test.name, test.column, "it is a macro that only dbt can run");
    }
  }

  void not_applied(const Json& entry, std::string_view test, const std::string& column,
                   std::string_view why) {
    source_.not_applied(
        table_, entry,
        fmt::format("the test {} of `{}`", test, column.empty() ? table_.names[0] : column), why);
  }

  // From `error_if: ">10"`, for the tests in which dbt counts rows too.
  static std::optional<Bound> allowed_by(const Test& test) {
    const std::string_view limit = trim(test["error_if"].text());
    if (!limit.starts_with('>') || (test.name != "not_null" && test.name != "relationships")) {
      return std::nullopt;
    }
    const bool is_inclusive = limit.starts_with(">=");
    Bound bound = Bound::at_most(limit.substr(is_inclusive ? 2 : 1));
    bound.limits.front().relation = is_inclusive ? Relation::below : Relation::at_most;
    return bound;
  }

  static std::string obstacle_to(const Test& test) {
    for (const auto& [key, value] : test.settings.members()) {
      if (contains({"where", "row_condition", "group_by", "group_by_columns", "fail_calc"}, key) ||
          (key == "error_if" && !has_template(value) && !allowed_by(test))) {
        return fmt::format("its `{}` is not understood", key);
      }
      if (!contains({"description", "config", "arguments", "meta", "to"}, key) &&
          has_template(value)) {
        return fmt::format("its `{}` is a template", key);
      }
    }
    return test.column.find('(') != std::string::npos || test.column.find("||") != std::string::npos
               ? "its column is an expression"
               : "";
  }

  // Null if it is no test of cells or keys.
  Demand* add_demand(const Test& test) {
    if (test.name == "not_null") {
      return &field(test.column).add_gap_count({""});
    }
    if (test.name == "unique") {
      return &schema_.add_unique_key(fields({test.column})).demand;
    }
    if (test.name == "dbt_utils.unique_combination_of_columns") {
      return &schema_.add_unique_key(fields(test["combination_of_columns"].strings())).demand;
    }
    if (test.name == "accepted_values") {
      if (!test["values"].is_array()) {
        fail("accepted_values needs a list of `values`");
      }
      return &field(test.column).add_constraint("enum", test["values"], source_.context.mask());
    }
    if (test.name == "relationships") {
      return &add_link({test.column}, required_text(test.settings, "to"),
                       {required_text(test.settings, "field")});
    }
    if (test.name == "dbt_expectations.expect_column_values_to_match_regex" &&
        !test.settings.has("flags")) {
      return &field(test.column).add_search(required_text(test.settings, "regex"));
    }
    return nullptr;
  }

  static bool is_range(const Test& test) {
    return test.name == "dbt_utils.accepted_range" ||
           test.name == "dbt_expectations.expect_column_values_to_be_between";
  }

  static bool is_strict(const Test& test) {
    return test["inclusive"] == Json(false) || test["strictly"].is_true();
  }

  // Makes bounds of a range between plain numbers. Returns false for one that needs a query.
  bool add_range(const Test& test) {
    const Json& least = test["min_value"];
    const Json& most = test["max_value"];
    const auto is_plain = [](const Json& limit) { return limit.is_null() || limit.is_number(); };
    if (!is_range(test) || !is_plain(least) || !is_plain(most) ||
        (least.is_null() && most.is_null())) {
      return false;
    }
    SchemaField& bounded = field(test.column);
    // The values that `accepted_values` lists were read for the type that it had then.
    if (bounded.type.kind() == FieldType::Kind::any &&
        std::ranges::count(bounded.constraints, Constraint::Kind::choice, &Constraint::kind) == 0) {
      bounded.type = FieldType(Json::object({{"type", "number"}}));
      bounded.of_type.message = "must be " + bounded.type.description();
    }
    const auto fits = [&](const Json& limit) {
      Meaning meaning;
      return limit.is_null() || bounded.type.read_declared(limit, meaning);
    };
    if (!bounded.type.is_numeric() || !fits(least) || !fits(most)) {
      return false;
    }
    if (!least.is_null()) {
      bounded.add_constraint(is_strict(test) ? "exclusiveMinimum" : "minimum", least,
                             source_.context.mask());
    }
    if (!most.is_null()) {
      bounded.add_constraint(is_strict(test) ? "exclusiveMaximum" : "maximum", most,
                             source_.context.mask());
    }
    return true;
  }

  Demand& add_link(std::vector<std::string> own, const std::string& to,
                   std::vector<std::string> referenced) {
    const std::string resource = relation_name(to);
    return schema_
        .add_foreign_key(fields(std::move(own)), resource == table_.names[0] ? "" : resource,
                         std::move(referenced))
        .demand;
  }

  static QueryCheck rows_where_not(const std::string& condition, const std::string& column) {
    return {.sql = fmt::format("SELECT * FROM {} WHERE NOT ({})", QueryCheck::own_table, condition),
            .message = fmt::format("the row fails `{}`", condition),
            .field = column};
  }

  static std::optional<QueryCheck> query_for(const Test& test) {
    const std::string column = test.column.empty() ? "" : sql::quote_identifier(test.column) + ' ';
    if (test.name == "dbt_utils.expression_is_true") {
      return rows_where_not(column + required_text(test.settings, "expression"), test.column);
    }
    if (test.name == "dbt_utils.recency") {
      return QueryCheck::of_freshness(
          required_text(test.settings, "field"),
          seconds_of(test["interval"].text() + test["datepart"].text()));
    }
    Bound bound;
    std::vector<std::string> conditions;
    for (const bool is_least : {true, false}) {
      if (const Json& limit = test[is_least ? "min_value" : "max_value"]; !limit.is_null()) {
        conditions.push_back(fmt::format("{}{}{} {}", column, is_least ? '>' : '<',
                                         is_strict(test) ? "" : "=", limit.text()));
        const Relation strict = is_least ? Relation::above : Relation::below;
        const Relation loose = is_least ? Relation::at_least : Relation::at_most;
        bound.limits.push_back({is_strict(test) ? strict : loose, limit.real()});
      }
    }
    if (conditions.empty()) {
      return std::nullopt;
    }
    if (is_range(test)) {
      return rows_where_not(join(conditions, " AND "), test.column);
    }
    if (test.name == "dbt_expectations.expect_table_row_count_to_be_between") {
      return QueryCheck::of_row_count(std::move(bound));
    }
    return std::nullopt;
  }

  void add_constraint(const Json& entry, const std::string& column) {
    const std::string& type = required_text(entry, "type");
    const auto columns = column.empty() ? entry["columns"].strings() : std::vector{column};
    if (type == "not_null") {
      for (const std::string& name : columns) {
        field(name).require();
      }
    } else if (type == "primary_key") {
      schema_.add_primary_key(fields(columns));
    } else if (type == "unique") {
      schema_.add_unique_key(fields(columns));
    } else if (type == "foreign_key" && entry.has("to")) {
      add_link(columns, entry["to"].text(), entry["to_columns"].strings());
    } else if (type == "check" && !has_template(entry["expression"])) {
      table_.queries.push_back(rows_where_not(required_text(entry, "expression"), column));
    } else {
      not_applied(entry, type, column, "only a warehouse can enforce this constraint");
    }
  }

  void add_freshness(const Json& parent) {
    const auto inherited = [&](const char* key) -> const Json& {
      return setting(node_.has(key) || node_["config"].has(key) ? node_ : parent, key);
    };
    const Json& freshness = inherited("freshness");
    const std::string& column = inherited("loaded_at_field").text();
    for (const char* key : {"error_after", "warn_after"}) {
      // A table's own limits add to its source's.
      const Json& limit = freshness.is_null() || freshness.has(key)
                              ? freshness[key]
                              : setting(parent, "freshness")[key];
      if (limit["count"].is_null()) {
        continue;
      }
      if (column.empty() || freshness.has("filter")) {
        not_applied(limit, "freshness", "", "it needs a `loaded_at_field`, and no `filter`");
        continue;
      }
      at(limit, [&] {
        table_.queries
            .emplace_back(QueryCheck::of_freshness(
                column, seconds_of(limit["count"].text() + limit["period"].text())))
            .is_warning = std::string_view(key) == "warn_after";
      });
    }
  }

  Translation& source_;
  const Json& node_;
  TableContract& table_;
  TableSchema& schema_;
};

} // namespace

bool is_dbt(const Json& document) {
  // A Frictionless document has `sources` too.
  return !document.has("fields") && !document.has("resources") && !document.has("schema") &&
         (document.has("models") || document.has("seeds") || document.has("snapshots") ||
          document.has("sources"));
}

TableContracts from_dbt(Translation& source) {
  TableContracts contract{"dbt"};
  bool tests_something = false;
  const auto add_nodes = [&](const Json& owner, const char* key, const Json& parent) {
    for_each_in(owner, key, [&](const Json& node) {
      TableContract& table = contract.tables.emplace_back();
      NodeReader(source, node, table).run(parent);
      if (table.schema.fields.empty() && table.queries.empty() && table.remarks.empty()) {
        source.not_applied(table, node, fmt::format("`{}`", table.names[0]), "it has no test");
      } else {
        tests_something = true;
      }
    });
  };
  for (const char* key : {"models", "seeds", "snapshots"}) {
    add_nodes(source.document, key, Json());
  }
  for_each_in(source.document, "sources",
              [&](const Json& parent) { add_nodes(parent, "tables", parent); });
  if (!tests_something) {
    fail("it is a dbt properties file with no test, so it would pass every file");
  }
  return contract;
}

} // namespace assay::contracts
