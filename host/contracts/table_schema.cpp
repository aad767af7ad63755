#include "contracts/table_schema.hpp"

#include "base/error.hpp"
#include "base/field.hpp"
#include "base/text.hpp"
#include "contracts/located.hpp"
#include "policy/mask.hpp"
#include "schema/effect.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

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

std::string loosely(std::string_view key) {
  std::string letters = ascii_lower(key);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  return letters.substr(0, letters.find_last_not_of('s') + 1);
}

// A schema may have keys of its author's own, but one that is nearly known would go unheeded.
void check_keys(const Json& object, const std::vector<Field>& known, bool allows_slips = false) {
  for (const auto& [key, value] : object.members()) {
    for (const Field& field : known) {
      if (!allows_slips && key != field.name && loosely(key) == loosely(field.name)) {
        throw LocatedError(fmt::format("unknown key `{}`; did you mean `{}`?", key, field.name),
                           {&value});
      }
      if (const auto fault = key == field.name ? field.fault(value) : std::nullopt) {
        throw LocatedError(fmt::format("`{}` {}", key, *fault), {&value});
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
    values.push_back(item.has("value") ? item["value"] : item);
  }
  return values;
}

std::vector<std::string> missing_values(const Json& owner, std::vector<std::string> inherited) {
  return owner.has("missingValues")
             ? Json(listed_values(owner["missingValues"], "missingValues")).strings()
             : std::move(inherited);
}

SchemaField field_of(const Json& descriptor, const std::vector<std::string>& missing,
                     const Mask& mask) {
  check_keys(descriptor, field_keys);
  for (const Field& known : constraint_keys()) {
    if (descriptor.has(known.name)) {
      fail("`{}` belongs inside `constraints`", known.name);
    }
  }
  SchemaField field{descriptor["name"].text(), FieldType(descriptor),
                    missing_values(descriptor, missing)};
  field.spelling = descriptor.dump_bytes();
  field.of_type = {"table.type", field.name, "must be " + field.type.description(),
                   "correct the cell; if it means that there is no value, list it in the schema's "
                   "missingValues"};
  const Json& constraints = descriptor["constraints"];
  check_keys(constraints, constraint_keys());
  for (const Json::Member& constraint : constraints.members()) {
    if (constraint.key != "required" && constraint.key != "unique") {
      at(constraint.value, [&] { field.add_constraint(constraint.key, constraint.value, mask); });
    }
  }
  if (descriptor.has("categories")) {
    field.add_constraint("enum", listed_values(descriptor["categories"], "categories"), mask);
  }
  if (constraints["required"].is_true()) {
    field.require();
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

Key& add_key(TableSchema& schema, const std::vector<std::string>& names, std::string code) {
  if (names.empty()) {
    fail("a key needs at least one column");
  }
  Key key{{}, {std::move(code), join(names, ", "), "must not repeat a value"}};
  for (const std::string& name : names) {
    SchemaField& field = schema.field_named(name);
    field.is_in_key = true;
    key.fields.push_back(&field - schema.fields.data());
  }
  return schema.keys.emplace_back(std::move(key));
}

void add_keys(TableSchema& schema, const Json& document) {
  if (const Json& primary = document["primaryKey"];
      !primary.is_null() && primary != Json::array()) {
    at(
        primary, [&] { schema.add_primary_key(names_in(primary, "primaryKey")); },
        "`primaryKey`: ");
  }
  for (const Json& field : document["fields"].items()) {
    const auto is_this_field = [&](const Key& key) {
      return key.demand.field == field["name"].text();
    };
    if (field["constraints"]["unique"].is_true() &&
        std::ranges::none_of(schema.keys, is_this_field)) {
      schema.add_unique_key({field["name"].text()});
    }
  }
  for_each_in(document, "uniqueKeys",
              [&](const Json& names) { schema.add_unique_key(names_in(names, "uniqueKeys")); });
  for_each_in(document, "foreignKeys", [&](const Json& key) {
    const std::string& resource = key["reference"]["resource"].text();
    schema.add_foreign_key(names_in(key["fields"], "foreignKeys[].fields"),
                           resource == "self" ? "" : resource,
                           names_in(key["reference"]["fields"], "foreignKeys[].reference.fields"));
  });
}

} // namespace

bool TableSchema::describes(const Json& document) {
  const std::string& dialect = document["$schema"].text();
  // Taken for a JSON Schema, these would test nothing and pass every file.
  return dialect.find("json-schema.org") == std::string::npos &&
         (document.has("fields") || document.has("Fields") || document.has("primaryKey") ||
          dialect.find("tableschema") != std::string::npos);
}

SchemaField& TableSchema::field_named(const std::string& name) {
  const auto field = std::ranges::find(fields, name, &SchemaField::name);
  if (field == fields.end()) {
    fail("the key names `{}`, which is not in `fields`", name);
  }
  return *field;
}

SchemaField& TableSchema::add_field(const Json& descriptor, const Mask& mask,
                                    const std::vector<std::string>& missing) {
  const std::string& name = descriptor["name"].text();
  if (name.empty() || std::ranges::count(fields, name, &SchemaField::name) > 0) {
    fail("field {} needs a `name` of its own", fields.size() + 1);
  }
  at(
      descriptor, [&] { fields.push_back(field_of(descriptor, missing, mask)); },
      fmt::format("field `{}`: ", name));
  return fields.back();
}

void TableSchema::add_primary_key(const std::vector<std::string>& columns) {
  for (const size_t index : add_key(*this, columns, "table.primary-key").fields) {
    fields[index].require();
  }
}

Key& TableSchema::add_unique_key(const std::vector<std::string>& columns) {
  return add_key(*this, columns, "table.unique");
}

Key& TableSchema::add_foreign_key(const std::vector<std::string>& columns, std::string resource,
                                  std::vector<std::string> referenced) {
  if (referenced.size() != columns.size()) {
    fail("a foreign key must have as many `fields` as its `reference` has");
  }
  Key& key = add_key(*this, columns, "table.foreign-key");
  key.demand.message = fmt::format("must be among the values of `{}` in {}", join(referenced, ", "),
                                   resource.empty() ? "this table" : resource);
  key.resource = std::move(resource);
  key.referenced = std::move(referenced);
  return key;
}

TableSchema::TableSchema(const Json& document, const Mask& mask, Setting setting) {
  // Published packages have such slips, and other tools pass them.
  const bool is_packaged = setting == Setting::package;
  check_keys(document, schema_keys, is_packaged);
  add_misspellings(document, schema_keys, "the key ", warnings);
  const std::vector<std::string> missing = missing_values(document, {""});
  for_each_in(document, "fields", [&](const Json& descriptor) {
    add_misspellings(descriptor, field_keys,
                     fmt::format("field `{}`: the key ", descriptor["name"].text()), warnings);
    add_field(descriptor, mask, missing);
  });
  if (fields.empty()) {
    fail("a Table Schema needs `fields`, with at least one field");
  }
  add_keys(*this, document);
  const std::string match = document.has("fieldsMatch") ? document["fieldsMatch"].text()
                            : is_packaged               ? "exact"
                                                        : "";
  if (!match.empty()) {
    extra_columns = match == "subset" ? Extra::allowed : Extra::refused;
    needs_every_column = match != "superset";
    needs_column_order = match == "exact";
  }
  if (is_packaged) {
    names = Names::exact;
    no_blank_rows = {"table.blank-row", "", "a row must have at least one value", "remove it"};
  }
}

} // namespace assay::contracts
