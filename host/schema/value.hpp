// An instance is a flat run of values in document order, each container before its contents.
#pragma once

#include "base/json.hpp"

#include <compare>

namespace assay::schema {

using Kind = Json::Type;
struct Fold;

// As `type` has it.
std::string_view kind_name(Kind kind);

struct Value {
  static constexpr uint8_t masked = 1;
  static constexpr uint8_t holds_masked = 2;

  const char* key_data;
  union {
    const char* text_data;
    const Fold* fold; // of a container: what is known of the children that were dropped
  };
  uint64_t offset;
  uint32_t key_size;
  uint32_t size;   // bytes of text, children that follow, or the truth of a boolean
  uint32_t extent; // this value and all within it
  Kind kind;
  uint8_t flags;
  uint16_t key_distance; // from the key's first byte to `offset`; 0 if unknown

  std::string_view key() const { return {key_data, key_size}; }
  std::string_view text() const { return {text_data, size}; }
  bool is_container() const { return kind >= Kind::array; }

  struct Iterator {
    const Value* at;

    const Value& operator*() const { return *at; }
    void operator++() { at += at->extent; }
    bool operator==(const Iterator&) const = default;
  };
  // The children.
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + extent}; }
};

// The values of `json`, whose text they borrow.
std::vector<Value> flatten(const Json& json);

// Equality as JSON Schema has it. It recurses no deeper than `constant` is nested.
bool equals(const Value& constant, const Value& value);

// A 128-bit digest, keyed anew in each process, that equal values share.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Fingerprint&) const = default;
};
Fingerprint fingerprint(const Value& value);

} // namespace assay::schema
