// A compiled subschema. References, dynamic ones too, are resolved when it is compiled.
#pragma once

#include "schema/decimal.hpp"
#include "schema/formats.hpp"
#include "schema/name_table.hpp"
#include "schema/pattern.hpp"
#include "schema/value.hpp"

#include <optional>
#include <set>

namespace assay::schema {

struct Node;
using Nodes = std::vector<const Node*>;

constexpr uint8_t bit(Kind kind) { return static_cast<uint8_t>(1U << static_cast<unsigned>(kind)); }
constexpr uint8_t all_kinds = 0x3F;
constexpr uint8_t container_kinds = bit(Kind::array) | bit(Kind::object);

// Which numbers `type` admits when it does not admit them all.
enum class Integers : uint8_t { none, by_value, by_spelling };

struct CountRange {
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;

  bool holds(uint64_t count) const { return count >= least && count <= most; }
};

struct NumberBound {
  std::string_view keyword;
  Threshold limit;
  bool upper;
  bool exclusive;
};

// The values of `enum` or `const`.
struct Constants {
  std::string_view keyword;
  NameTable<bool> strings{};
  std::set<std::string> numbers{}; // in canonical form
  std::vector<std::vector<Value>> others{};

  size_t size() const { return strings.size() + numbers.size() + others.size(); }
  bool include(const Value& value) const;
};

struct Property {
  const Node* schema = nullptr;
  uint64_t required_bit = 0; // for the first 64 required names
};

struct PatternProperty {
  Pattern pattern;
  const Node* schema;
};

// What must hold if a property is present: further names, or a schema.
struct Dependency {
  std::string_view keyword;
  std::string_view property;
  const Json* names;
  const Node* schema;
};

struct Node {
  const Node* direct = this; // past any schemas that only refer to another
  uint8_t types = all_kinds;
  Integers integers = Integers::none;
  uint8_t tested = 0;   // the kinds of value that have keywords of their own here
  uint8_t compared = 0; // the containers among the constants
  bool never = false;
  bool combines = false; // applies other schemas to the same value
  bool unique_items = false;
  bool contains_evaluates = false;
  std::vector<Constants> constants;

  std::vector<NumberBound> bounds;
  std::optional<Decimal> multiple_of;
  const Format* format = nullptr;
  CountRange length;
  std::optional<Pattern> pattern;

  NameTable<Property> properties;
  std::vector<PatternProperty> pattern_properties;
  const Node* additional_properties = nullptr;
  const Node* property_names = nullptr;
  const Node* unevaluated_properties = nullptr;
  std::vector<std::string_view> required;
  uint64_t required_bits = 0;
  std::vector<Dependency> dependencies;
  CountRange property_count;

  Nodes prefix_items;
  const Node* items = nullptr;
  std::string_view items_keyword;
  const Node* contains = nullptr;
  CountRange contains_count;
  const Node* unevaluated_items = nullptr;
  CountRange item_count;

  Nodes all_of; // references first
  Nodes any_of;
  Nodes one_of;
  const Node* negated = nullptr;
  const Node* condition = nullptr;
  const Node* then = nullptr;
  const Node* otherwise = nullptr;

  const Json* fallback = nullptr; // `default`
  const Json* source = nullptr;
  std::string place; // such as "#/properties/age"

  bool admits_type_of(const Value& value) const {
    if ((types & bit(value.kind)) != 0) {
      return true;
    }
    return value.kind == Kind::number && integers != Integers::none &&
           (integers == Integers::by_value ? is_whole_number(value.text())
                                           : is_written_as_integer(value.text()));
  }

  bool tests_every_member() const {
    return additional_properties != nullptr || property_names != nullptr ||
           !pattern_properties.empty();
  }
  // Every schema that this one may apply to the same value.
  Nodes in_place() const;
  // The schemas that `properties`, `patternProperties` and `additionalProperties` give a member.
  Nodes for_member(std::string_view key) const;
  const Node* for_item(uint64_t index) const {
    return index < prefix_items.size() ? prefix_items[index] : items;
  }
};

// What `type` and `nullable` admit, in the order written.
std::vector<std::string> type_names(const Json& schema);

// Which of `alternatives` the value was most likely meant to match: their indexes, best first, each
// with a score that is negative if its `type` rules the value out.
struct Closeness {
  size_t index;
  int score;
};
std::vector<Closeness> rank_alternatives(const Nodes& alternatives, const Value& value);

} // namespace assay::schema
