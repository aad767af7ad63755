// A Frictionless Table Schema, checked and made ready for use by any number of threads.
#pragma once

#include "contracts/schema_field.hpp"

namespace assay::contracts {

// Fields whose values, taken together, must be unique or, with `referenced`, be found elsewhere.
struct Key {
  std::vector<size_t> fields;
  Demand demand;
  std::string resource{}; // empty for the table itself
  std::vector<std::string> referenced{};
};

struct TableSchema {
  enum class Extra : uint8_t { allowed, warned, refused };
  // How a field's name finds its column. If `unused`, its position does.
  enum class Names : uint8_t { exact, any_case, unused };
  // Within a Data Package, the standard's own defaults hold.
  enum class Setting : uint8_t { alone, package };

  // Whether a document means to be a Table Schema, and not a JSON Schema.
  static bool describes(const Json& document);
  // Throws Error that says where in the document the fault is. No demand lists the values that
  // a masked field may have.
  TableSchema(const Json& document, const Mask& mask, Setting setting = Setting::alone);
  TableSchema() = default;

  // These throw Error too. What they return lasts until the next of its kind is added.
  SchemaField& add_field(const Json& descriptor, const Mask& mask,
                         const std::vector<std::string>& missing = {""});
  SchemaField& field_named(const std::string& name);
  void add_primary_key(const std::vector<std::string>& columns);
  Key& add_unique_key(const std::vector<std::string>& columns);
  Key& add_foreign_key(const std::vector<std::string>& columns, std::string resource,
                       std::vector<std::string> referenced);

  std::vector<SchemaField> fields;
  std::vector<Key> keys;
  std::optional<Demand> no_blank_rows;
  Extra extra_columns = Extra::warned;
  Names names = Names::any_case;
  bool needs_every_column = true;
  bool needs_column_order = false;
  std::vector<std::string> warnings; // of keys that have no effect
};

} // namespace assay::contracts
