// What a contract asks of the cells of one column.
#pragma once

#include "base/field.hpp"
#include "contracts/bound.hpp"
#include "contracts/field_type.hpp"
#include "schema/decimal.hpp"
#include "schema/pattern.hpp"

namespace assay {
class Mask;
}

namespace assay::contracts {

// One thing that a schema asks of every row, and what to say of a row that fails it.
struct Demand {
  // Lets so many rows fail it.
  void allow(Bound bound);
  // The message, after the field if there is one.
  std::string statement() const;
  // Whether each row that fails it breaks the contract.
  bool is_strict() const { return allowed.limits.empty() && !is_warning; }

  std::string code;
  std::string field;
  std::string message;
  std::string help{};
  Bound allowed{};
  bool is_warning = false;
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
  Json declared{};                    // as the contract has it
  bool is_search = false;             // the pattern may match any part of a value
};

// A demand that only some of the missing values fail.
struct GapCount {
  Demand demand;
  std::vector<std::string> markers;
};

// The functions that add a demand throw Error. What they return lasts until the next is added.
struct SchemaField {
  void require();
  // `key` is one of a Table Schema's `constraints`, but for `required` and `unique`.
  Demand& add_constraint(const std::string& key, const Json& value, const Mask& mask);
  // A pattern that may match any part of a value.
  Demand& add_search(const std::string& pattern);
  // The markers then mean that there is no value.
  Demand& add_gap_count(std::vector<std::string> markers);

  std::string name;
  FieldType type;
  std::vector<std::string> missing_values{};
  Demand of_type{};
  std::optional<Demand> required{};
  std::vector<Constraint> constraints{};
  std::vector<GapCount> gap_counts{};
  bool is_in_key = false;
  std::string other_name{}; // that its column may have
  std::string spelling{};   // its descriptor

  // All that its cells are held to, in the order in which reports list them.
  std::vector<const Demand*> demands() const;
  // Whether a verdict on it could tell anything of a value, other than that there is one.
  bool tests_values() const;
};

// The keys of a Table Schema's `constraints`.
const std::vector<Field>& constraint_keys();

} // namespace assay::contracts
