// The Open Data Contract Standard, version 3.
#include "base/text.hpp"
#include "contracts/odcs_types.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Relation = Bound::Relation;

// As the data has it.
const std::string& physical_name(const Json& element) {
  const std::string& name = required_text(element, "name");
  return element["physicalName"].text().empty() ? name : element["physicalName"].text();
}

// Null if `elements` has none that is called so.
const Json* element_called(const Json& elements, std::string_view name) {
  for (const char* key : {"name", "physicalName", "id"}) {
    for (const Json& element : elements.items()) {
      if (element[key].text() == name) {
        return &element;
      }
    }
  }
  return nullptr;
}

std::string column_called(const Json& object, const std::string& name) {
  const Json* property = element_called(object["properties"], name);
  return property != nullptr ? physical_name(*property) : name;
}

double number_in(const Json& value, std::string_view key) {
  if (!value.is_number() && !value.is_bool()) {
    at(value, [&] { fail("`{}` must be a number", key); });
  }
  return value.is_true() ? 1 : value.real();
}

// With no operator, nothing may fail.
Bound bound_of(const Json& rule) {
  static const std::map<std::string, Relation> relations{
      {"mustBe", Relation::equal},
      {"mustNotBe", Relation::equal},
      {"mustBeGreaterThan", Relation::above},
      {"mustBeGreaterOrEqualTo", Relation::at_least},
      {"mustBeLessThan", Relation::below},
      {"mustBeLessOrEqualTo", Relation::at_most}};
  Bound bound{.is_percent = rule["unit"].text() == "percent"};
  size_t operators = 0;
  for (const auto& [key, value] : rule.members()) {
    if (!key.starts_with("must")) {
      continue;
    }
    ++operators;
    bound.is_negated = bound.is_negated || key.starts_with("mustNot");
    if (const auto relation = relations.find(key); relation != relations.end()) {
      bound.limits.push_back({relation->second, number_in(value, key)});
    } else if ((key == "mustBeBetween" || key == "mustNotBeBetween") && value.items().size() == 2) {
      // The standard leaves out both ends.
      bound.limits.push_back({Relation::above, number_in(value.items()[0], key)});
      bound.limits.push_back({Relation::below, number_in(value.items()[1], key)});
    } else {
      fail("`{}` is no operator of the standard, or lacks its two numbers", key);
    }
  }
  if (bound.is_negated && operators > 1) {
    fail("`mustNotBe` and `mustNotBeBetween` must be the only operator of their rule");
  }
  if (operators == 0) {
    bound.limits.push_back({Relation::equal, 0});
  }
  return bound;
}

std::string with_names(std::string sql, const std::string& column) {
  const std::string table(QueryCheck::own_table);
  const std::string quoted = sql::quote_identifier(column);
  for (const auto& [word, name] : {std::pair{"{object}", &table},
                                   {"{table}", &table},
                                   {"{model}", &table},
                                   {"{property}", &quoted},
                                   {"{column}", &quoted},
                                   {"{field}", &quoted}}) {
    for (size_t found = sql.find(word); found != std::string::npos;) {
      const size_t begin = found > 0 && sql[found - 1] == '$' ? found - 1 : found;
      sql.replace(begin, found - begin + std::string_view(word).size(), *name);
      found = sql.find(word, begin + name->size());
    }
  }
  return sql;
}

// One entry of `schema`.
class ObjectReader {
public:
  ObjectReader(Translation& source, const Json& object, TableContract& table)
      : source_(source), object_(object), table_(table), schema_(table.schema) {}

  void run() {
    table_.names = {required_text(object_, "name"), physical_name(object_)};
    source_.warn_of_misspellings(table_, object_, "properties quality relationships physicalName");
    std::vector<const Json*> key;
    for_each_in(object_, "properties", [&](const Json& property) {
      add_property(property);
      if (is_set(property, "primaryKey")) {
        key.push_back(&property);
      }
    });
    std::ranges::stable_sort(
        key, {}, [](const Json* part) { return (*part)["primaryKeyPosition"].integer(); });
    std::vector<std::string> names;
    for (const Json* part : key) {
      names.push_back(physical_name(*part));
    }
    if (!names.empty()) {
      schema_.add_primary_key(names);
    }
    for_each_in(object_, "properties", [&](const Json& property) {
      const std::string& name = physical_name(property);
      if (is_set(property, "unique") && names != std::vector{name}) {
        schema_.add_unique_key({name});
      }
      add_rules(property, name);
    });
    add_rules(object_, "");
    if (schema_.fields.empty()) {
      schema_.extra_columns = TableSchema::Extra::allowed;
    }
  }

private:
  static bool is_set(const Json& property, const char* key) {
    if (!property[key].is_null() && !property[key].is_bool()) {
      at(property[key], [&] { fail("`{}` must be true or false", key); });
    }
    return property[key].is_true();
  }

  void add_property(const Json& property) {
    source_.warn_of_misspellings(
        table_, property,
        "required unique primaryKey logicalType logicalTypeOptions quality "
        "relationships physicalName");
    SchemaField& field = add_odcs_field(source_, table_, property, physical_name(property));
    field.other_name = property["name"].text();
    if (is_set(property, "required")) {
      field.require();
    }
  }

  void add_rules(const Json& element, const std::string& column) {
    for_each_in(element, "quality", [&](const Json& rule) { add_quality(rule, column); });
    for_each_in(element, "relationships", [&](const Json& link) { add_link(link, column); });
  }

  void add_quality(const Json& rule, const std::string& column) {
    const std::string& type = rule["type"].text();
    const std::string& metric = rule[rule.has("metric") ? "metric" : "rule"].text();
    const bool is_warning =
        contains({"warning", "warn", "info"}, ascii_lower(rule["severity"].text()));
    const std::string what = fmt::format("the {} check of `{}`", metric.empty() ? type : metric,
                                         column.empty() ? table_.names[0] : column);
    if (type == "sql" || (type.empty() && rule.has("query"))) {
      const Bound bound = bound_of(rule);
      table_.queries.push_back({.kind = QueryCheck::Kind::measure,
                                .sql = with_names(required_text(rule, "query"), column),
                                .message = std::string(trim(rule["description"].text())),
                                .field = column,
                                .bound = {bound.limits, bound.is_negated},
                                .is_warning = is_warning});
    } else if (type == "custom") {
      source_.not_applied(table_, rule, what,
                          fmt::format("it is for the engine `{}`", rule["engine"].text()));
    } else if (type == "text" || (type.empty() && metric.empty())) {
      source_.not_applied(table_, rule, what, "it is only described in words");
    } else if (!type.empty() && type != "library") {
      fail("the type `{}` is not one of library, sql, text, custom", type);
    } else if (metric == "rowCount") {
      const Bound bound = bound_of(rule);
      table_.queries.emplace_back(QueryCheck::of_row_count({bound.limits, bound.is_negated}))
          .is_warning = is_warning;
    } else if (Demand* demand = add_metric(metric, rule, column)) {
      demand->allow(bound_of(rule));
      demand->is_warning = is_warning;
    } else {
      source_.not_applied(table_, rule, what,
                          "Assay has no such metric, or not with these arguments");
    }
  }

  // Null if there is no such check.
  Demand* add_metric(const std::string& metric, const Json& rule, const std::string& column) {
    const auto argument = [&](const char* key) -> const Json& {
      return rule["arguments"].has(key) ? rule["arguments"][key] : rule[key];
    };
    if (metric == "duplicateValues" || metric == "duplicateCount") {
      std::vector<std::string> names =
          column.empty() ? argument("properties").strings() : std::vector{column};
      for (std::string& name : names) {
        name = column_called(object_, name);
      }
      return names.empty() ? nullptr : &schema_.add_unique_key(names).demand;
    }
    if (column.empty()) {
      return nullptr;
    }
    SchemaField& field = schema_.field_named(column);
    if (metric == "nullValues" || metric == "nullCheck" || metric == "missingValues") {
      const Json& markers = argument("missingValues");
      std::vector<std::string> counted{""};
      if (metric == "missingValues" && markers.is_array()) {
        counted = markers.strings();
      }
      return &field.add_gap_count(std::move(counted));
    }
    if ((metric != "invalidValues" && metric != "validValues") ||
        argument("validValues").is_null() == argument("pattern").is_null()) {
      return nullptr;
    }
    if (argument("pattern").is_string()) {
      return &field.add_search(argument("pattern").text());
    }
    Json valid = argument("validValues");
    std::erase_if(valid.items(),
                  [](const Json& value) { return value.is_null() || value == Json(""); });
    return &field.add_constraint("enum", valid, source_.context.mask());
  }

  // `orders.id` or `schema/orders/properties/id`, as the names of an object and its property.
  static std::optional<std::pair<std::string, std::string>> target_of(std::string_view reference) {
    reference.remove_prefix(reference.starts_with('/') ? 1 : 0);
    if (const auto steps = split(reference, '/'); steps.size() == 4 && steps[0] == "schema") {
      return std::pair{steps[1], steps[3]};
    }
    if (const auto steps = split(reference, '.');
        steps.size() == 2 && reference.find('#') == std::string_view::npos) {
      return std::pair{steps[0], steps[1]};
    }
    return std::nullopt;
  }

  void add_link(const Json& link, const std::string& column) {
    const auto references = [&](const char* key) {
      return link[key].is_array() ? link[key].strings() : std::vector{required_text(link, key)};
    };
    std::vector<std::string> own{column};
    if (column.empty()) {
      own = references("from");
      for (std::string& name : own) {
        name = column_called(object_, target_of(name).value_or(std::pair{"", name}).second);
      }
    }
    std::string resource;
    std::vector<std::string> referenced;
    for (const std::string& reference : references("to")) {
      const auto target = target_of(reference);
      if (!target) {
        source_.not_applied(table_, link, fmt::format("the relationship to `{}`", reference),
                            "it leads to another contract or to a nested property");
        return;
      }
      const Json* other = element_called(source_.document["schema"], target->first);
      resource = other == &object_  ? ""
                 : other != nullptr ? (*other)["name"].text()
                                    : target->first;
      referenced.push_back(other != nullptr ? column_called(*other, target->second)
                                            : target->second);
    }
    schema_.add_foreign_key(own, resource, referenced);
  }

  Translation& source_;
  const Json& object_;
  TableContract& table_;
  TableSchema& schema_;
};

// Of the service levels, only this one can be told from the data.
void add_latency(Translation& source, TableContracts& contract, const Json& level) {
  const Json& document = source.document;
  const std::string& elements =
      (level.has("element") ? level["element"] : document["slaDefaultElement"]).text();
  const double seconds = seconds_of(level["value"].text() + level["unit"].text());
  for (const std::string& element : split(elements.empty() ? " " : elements, ',')) {
    const std::vector<std::string> steps = split(trim(element), '.');
    const Json::Array& objects = document["schema"].items();
    const Json* object = steps.size() == 2 ? element_called(document["schema"], steps[0])
                         : objects.size() == 1 && !elements.empty() ? objects.data()
                                                                    : nullptr;
    if (object != nullptr && !steps.empty()) {
      contract.tables[object - objects.data()].queries.push_back(
          QueryCheck::of_freshness(column_called(*object, steps.back()), seconds));
      continue;
    }
    for (TableContract& table : contract.tables) {
      source.not_applied(table, level, "the latency", "its `element` is no column of the contract");
    }
  }
}

} // namespace

bool is_odcs(const Json& document) {
  return document["kind"].text() == "DataContract" ||
         (document.has("apiVersion") && document["schema"].is_array());
}

TableContracts from_odcs(Translation& source) {
  const Json& document = source.document;
  if (const Json& version = document["apiVersion"]; !version.text().starts_with("v3.")) {
    at(version,
       [] { fail("`apiVersion` must be v3.x.y, as only version 3 of ODCS is understood"); });
  }
  TableContracts contract{"ODCS"};
  for_each_in(document, "schema", [&](const Json& object) {
    ObjectReader(source, object, contract.tables.emplace_back()).run();
  });
  if (contract.tables.empty()) {
    fail("the contract has no `schema`, so it tests nothing");
  }
  for_each_in(document, "slaProperties", [&](const Json& level) {
    if (contains({"latency", "ly", "freshness"}, level["property"].text())) {
      add_latency(source, contract, level);
    }
  });
  return contract;
}

} // namespace assay::contracts
