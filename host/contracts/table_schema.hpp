// A Frictionless Table Schema, checked and made ready for use by any number of threads.
#pragma once

#include "contracts/field_type.hpp"
#include "schema/decimal.hpp"
#include "schema/pattern.hpp"

namespace assay {
class Mask;
}

namespace assay::contracts {

// One thing that a schema asks of every row, and what to say of a row that fails it.
struct Demand {
  std::string code;
  std::string field;
  std::string message;
  std::string help{};
};

struct Constraint {
  enum class Kind : uint8_t { least, above, most, below, min_length, max_length, pattern, choice };

  Kind kind;
  Demand demand{};
  std::optional<schema::Threshold> number{};
  Moment moment{};
  uint64_t length = 0;
  std::optional<schema::Pattern> pattern{};
  std::vector<std::string> choices{}; // sorted keys
};

struct SchemaField {
  std::string name;
  FieldType type;
  std::vector<std::string> missing_values{};
  Demand of_type{};
  std::optional<Demand> required{};
  std::vector<Constraint> constraints{};
  bool is_in_key = false;

  // Whether a verdict on it could tell anything of a value, other than that there is one.
  bool tests_values() const;
};

// Fields whose values, taken together, must be unique or, with `referenced`, be found elsewhere.
struct Key {
  std::vector<size_t> fields;
  Demand demand;
  std::string resource{}; // empty for the table itself
  std::vector<std::string> referenced{};
  std::string spelling{}; // all that decides how the referenced cells are read
};

struct TableSchema {
  enum class Extra : uint8_t { allowed, warned, refused };

  // Whether a document means to be a Table Schema, and not a JSON Schema.
  static bool describes(const Json& document);
  // Throws Error that says where in the document the fault is. No demand lists the values that
  // a masked field may have.
  TableSchema(const Json& document, const Mask& mask);

  std::string name;
  std::vector<SchemaField> fields;
  std::vector<Key> keys;
  Extra extra_columns = Extra::warned;
  bool needs_every_column = true;
  bool needs_column_order = false;
  std::vector<std::string> warnings; // of keys that have no effect
};

} // namespace assay::contracts
