#include "contracts/table_schema.hpp"

#include "base/error.hpp"
#include "base/field.hpp"
#include "base/text.hpp"
#include "policy/mask.hpp"
#include "schema/effect.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace assay::contracts {
namespace {

using Kind = Constraint::Kind;
using Type = Field::Type;

const std::vector<Field> schema_keys{
    {.name = "fields", .type = Type::array},
    {.name = "missingValues", .type = Type::any},
    {.name = "primaryKey", .type = Type::any},
    {.name = "uniqueKeys", .type = Type::any},
    {.name = "foreignKeys", .type = Type::array},
    {.name = "fieldsMatch", .choices = {"exact", "equal", "subset", "superset"}}};

const std::vector<Field> field_keys{{.name = "name"},
                                    {.name = "type"},
                                    {.name = "format"},
                                    {.name = "constraints", .type = Type::object},
                                    {.name = "missingValues", .type = Type::any},
                                    {.name = "categories", .type = Type::any},
                                    {.name = "decimalChar"},
                                    {.name = "groupChar"},
                                    {.name = "bareNumber", .type = Type::boolean},
                                    {.name = "trueValues", .type = Type::strings},
                                    {.name = "falseValues", .type = Type::strings}};

// The first eight are in the order of Constraint::Kind.
const std::vector<Field> constraint_keys{{.name = "minimum", .type = Type::any},
                                         {.name = "exclusiveMinimum", .type = Type::any},
                                         {.name = "maximum", .type = Type::any},
                                         {.name = "exclusiveMaximum", .type = Type::any},
                                         {.name = "minLength", .type = Type::integer, .minimum = 0},
                                         {.name = "maxLength", .type = Type::integer, .minimum = 0},
                                         {.name = "pattern"},
                                         {.name = "enum", .type = Type::any},
                                         {.name = "required", .type = Type::boolean},
                                         {.name = "unique", .type = Type::boolean}};

std::string loosely(std::string_view key) {
  std::string letters = ascii_lower(key);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  return letters.substr(0, letters.find_last_not_of('s') + 1);
}

// A schema may have keys of its author's own, but one that is nearly known would go unheeded.
void check_keys(const Json& object, const std::vector<Field>& known) {
  for (const auto& [key, value] : object.members()) {
    for (const Field& field : known) {
      if (key != field.name && loosely(key) == loosely(field.name)) {
        fail("unknown key `{}`; did you mean `{}`?", key, field.name);
      }
      if (const auto fault = key == field.name ? field.fault(value) : std::nullopt) {
        fail("`{}` {}", key, *fault);
      }
    }
  }
}

void add_misspellings(const Json& object, const std::vector<Field>& known, std::string_view place,
                      std::vector<std::string>& warnings) {
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), &Field::name);
  for (std::string& warning : schema::misspelled_keys(object, names, place)) {
    warnings.push_back(std::move(warning));
  }
}

// Each is a value, or an object with a `value` and its `label`.
Json::Array listed_values(const Json& list, std::string_view key) {
  if (!list.is_array()) {
    fail("`{}` must be a list", key);
  }
  Json::Array values;
  for (const Json& item : list.items()) {
    values.push_back(key != "enum" && item.has("value") ? item["value"] : item);
  }
  return values;
}

std::vector<std::string> missing_values(const Json& owner, std::vector<std::string> inherited) {
  return owner.has("missingValues")
             ? Json(listed_values(owner["missingValues"], "missingValues")).strings()
             : std::move(inherited);
}

std::string spelled(const Json& value) { return value.is_string() ? value.text() : value.dump(); }

void read_declared(const SchemaField& field, const Json& value, std::string_view key,
                   Meaning& meaning) {
  if (field.type.is_loose()) {
    fail("`{}` needs a format that settles the order of day and month, and `any` does not", key);
  }
  if (!field.type.read_declared(value, meaning)) {
    fail("`{}` has a value that is not {}", key, field.type.description());
  }
}

Constraint choice_among(const SchemaField& field, const Json& list, std::string_view key,
                        bool is_masked) {
  constexpr size_t most_listed = 12;
  Constraint constraint{Kind::choice};
  std::vector<std::string> shown;
  for (const Json& value : listed_values(list, key)) {
    Meaning meaning;
    read_declared(field, value, key, meaning);
    constraint.choices.emplace_back(field.type.key(meaning));
    shown.push_back(spelled(value));
  }
  std::ranges::sort(constraint.choices);
  constraint.demand = {"table.enum", field.name,
                       is_masked || shown.size() > most_listed
                           ? "must be one of the values that the schema lists"
                           : "must be one of: " + join(shown, ", ")};
  return constraint;
}

Constraint constraint_of(const SchemaField& field, Kind kind, const std::string& key,
                         const Json& value) {
  constexpr std::array codes{"table.minimum", "table.minimum",    "table.maximum",
                             "table.maximum", "table.min-length", "table.max-length",
                             "table.pattern"};
  constexpr std::array phrases{"be at least",
                               "be above",
                               "be at most",
                               "be below",
                               "have a length of at least",
                               "have a length of at most",
                               "match the pattern"};
  const auto index = static_cast<size_t>(kind);
  Constraint constraint{
      kind,
      {codes.at(index), field.name, fmt::format("must {} {}", phrases.at(index), spelled(value))}};
  if (kind == Kind::pattern) {
    // Alone first, as "a)|(b" would be a pattern once it is wrapped.
    const std::string place = fmt::format("the field `{}`", field.name);
    constraint.pattern.emplace(value.text(), place);
    constraint.pattern.emplace(fmt::format("^(?:{})$", value.text()), place);
  } else if (kind == Kind::min_length || kind == Kind::max_length) {
    constraint.length = value.count();
  } else if (field.type.is_numeric() || field.type.is_temporal()) {
    Meaning meaning;
    read_declared(field, value, key, meaning);
    constraint.moment = meaning.moment;
    if (field.type.is_numeric()) {
      constraint.number.emplace(meaning.text);
    }
  } else {
    fail("`{}` needs a `type` that is a number, a date or a time", key);
  }
  return constraint;
}

Demand required(const SchemaField& field) {
  return {"table.required", field.name, "must have a value"};
}

SchemaField field_of(const Json& descriptor, const std::vector<std::string>& missing,
                     const Mask& mask) {
  check_keys(descriptor, field_keys);
  std::vector<std::string> names;
  for (const Field& known : constraint_keys) {
    if (descriptor.has(names.emplace_back(known.name))) {
      fail("`{}` belongs inside `constraints`", known.name);
    }
  }
  SchemaField field{descriptor["name"].text(), FieldType(descriptor),
                    missing_values(descriptor, missing)};
  field.of_type = {"table.type", field.name, "must be " + field.type.description(),
                   "correct the cell; if it means that there is no value, list it in the schema's "
                   "missingValues"};
  const bool is_masked = mask.hides(field.name);
  const Json& constraints = descriptor["constraints"];
  check_keys(constraints, constraint_keys);
  for (const auto& [key, value] : constraints.members()) {
    const size_t index = std::ranges::find(names, key) - names.begin();
    if (index == names.size()) {
      fail("the constraint `{}` is not one of {}", key, join(names, ", "));
    }
    if (key == "enum") {
      field.constraints.push_back(choice_among(field, value, key, is_masked));
    } else if (index < static_cast<size_t>(Kind::choice)) {
      field.constraints.push_back(constraint_of(field, static_cast<Kind>(index), key, value));
    }
  }
  if (descriptor.has("categories")) {
    field.constraints.push_back(
        choice_among(field, descriptor["categories"], "categories", is_masked));
  }
  if (constraints["required"].is_true()) {
    field.required = required(field);
  }
  return field;
}

std::vector<std::string> names_in(const Json& value, std::string_view key) {
  auto names = value.is_string() ? std::vector{value.text()} : value.strings();
  if (names.empty()) {
    fail("`{}` must be the name of a field, or a list of them", key);
  }
  return names;
}

Key& add_key(TableSchema& schema, const Json& value, std::string_view key, std::string code) {
  const std::vector<std::string> names = names_in(value, key);
  Key& added = schema.keys.emplace_back(
      Key{{}, {std::move(code), join(names, ", "), "must not repeat a value"}});
  for (const std::string& name : names) {
    const auto field = std::ranges::find(schema.fields, name, &SchemaField::name);
    if (field == schema.fields.end()) {
      fail("`{}` names `{}`, which is not in `fields`", key, name);
    }
    field->is_in_key = true;
    added.fields.push_back(field - schema.fields.begin());
  }
  return added;
}

void add_foreign_key(TableSchema& schema, const Json& descriptor, const Json& document) {
  Key& key = add_key(schema, descriptor["fields"], "foreignKeys[].fields", "table.foreign-key");
  const Json& reference = descriptor["reference"];
  key.resource = reference["resource"].text() == "self" ? "" : reference["resource"].text();
  key.referenced = names_in(reference["fields"], "foreignKeys[].reference.fields");
  if (key.referenced.size() != key.fields.size()) {
    fail("a foreign key must have as many `fields` as its `reference` has");
  }
  key.spelling = reference.dump_bytes() + document["missingValues"].dump_bytes();
  for (const size_t index : key.fields) {
    key.spelling += document["fields"].items()[index].dump_bytes();
  }
  key.demand.message =
      fmt::format("must be among the values of `{}` in {}", join(key.referenced, ", "),
                  key.resource.empty() ? "this table" : key.resource);
}

void add_keys(TableSchema& schema, const Json& document) {
  if (const Json& primary = document["primaryKey"];
      !primary.is_null() && primary != Json::array()) {
    for (const size_t index : add_key(schema, primary, "primaryKey", "table.primary-key").fields) {
      schema.fields[index].required = required(schema.fields[index]);
    }
  }
  for (const Json& field : document["fields"].items()) {
    const auto is_this_field = [&](const Key& key) {
      return key.demand.field == field["name"].text();
    };
    if (field["constraints"]["unique"].is_true() &&
        std::ranges::none_of(schema.keys, is_this_field)) {
      add_key(schema, field["name"], "unique", "table.unique");
    }
  }
  if (document.has("uniqueKeys")) {
    for (const Json& names : listed_values(document["uniqueKeys"], "uniqueKeys")) {
      add_key(schema, names, "uniqueKeys", "table.unique");
    }
  }
  for (const Json& descriptor : document["foreignKeys"].items()) {
    add_foreign_key(schema, descriptor, document);
  }
}

bool wraps_schemas(const Json& document) {
  return document["schema"].has("fields") ||
         std::ranges::any_of(document["resources"].items(),
                             [](const Json& resource) { return resource.has("schema"); });
}

} // namespace

bool SchemaField::tests_values() const {
  const bool looks_for_markers =
      std::ranges::any_of(missing_values, [](const std::string& text) { return !text.empty(); });
  return !type.takes_any_text() || !constraints.empty() || is_in_key ||
         (required && looks_for_markers);
}

bool TableSchema::describes(const Json& document) {
  const std::string& dialect = document["$schema"].text();
  // Taken for a JSON Schema, these would test nothing and pass every file.
  return dialect.find("json-schema.org") == std::string::npos &&
         (document.has("fields") || document.has("Fields") || wraps_schemas(document) ||
          document.has("primaryKey") || dialect.find("tableschema") != std::string::npos);
}

TableSchema::TableSchema(const Json& document, const Mask& mask) : name(document["name"].text()) {
  if (!document.has("fields") && wraps_schemas(document)) {
    fail("it is a Data Package or Resource; save the table's `schema` as a file of its own");
  }
  check_keys(document, schema_keys);
  add_misspellings(document, schema_keys, "the key ", warnings);
  const std::vector<std::string> missing = missing_values(document, {""});
  std::set<std::string> names;
  for (const Json& descriptor : document["fields"].items()) {
    const std::string& field_name = descriptor["name"].text();
    if (field_name.empty() || !names.insert(field_name).second) {
      fail("field {} needs a `name` of its own", fields.size() + 1);
    }
    add_misspellings(descriptor, field_keys, fmt::format("field `{}`: the key ", field_name),
                     warnings);
    try {
      fields.push_back(field_of(descriptor, missing, mask));
    } catch (const Error& error) {
      fail("field `{}`: {}", field_name, error.what());
    }
  }
  if (fields.empty()) {
    fail("a Table Schema needs `fields`, with at least one field");
  }
  add_keys(*this, document);
  if (const std::string& match = document["fieldsMatch"].text(); !match.empty()) {
    extra_columns = match == "subset" ? Extra::allowed : Extra::refused;
    needs_every_column = match != "superset";
    needs_column_order = match == "exact";
  }
}

} // namespace assay::contracts
