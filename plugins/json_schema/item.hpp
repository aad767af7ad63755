// A JSON value being mended. Containers are opened only where there is something to mend.
#pragma once

#include <assay/plugin.hpp>

#include <vector>

namespace assay::json_schema {

struct Item {
  // An item changes at most once, apart from being removed, so mending always ends.
  enum class Fate : uint8_t { kept, coerced, wrapped, defaulted, added };

  std::string_view source{};     // in the input; empty for a new member
  std::string_view quoted_key{}; // likewise
  std::string key{};
  Fate fate = Fate::kept;
  std::string replacement{}; // unless kept; the empty container, if wrapped or added
  bool guessed = false;      // a coercion that has other readings
  bool removed = false;
  bool opened = false;
  bool may_wrap = true;
  std::vector<Item> children{};

  std::string_view own_text() const { return fate == Fate::kept ? source : replacement; }
  bool is_object() const { return own_text().starts_with('{'); }
  bool is_array() const { return own_text().starts_with('['); }
  bool is_container() const { return is_object() || is_array(); }

  // Finds the children of a container.
  void open(const sdk::Call& call);
  // Removed members count.
  const Item* member(std::string_view name) const;

  // Both count this item and all within it.
  size_t change_count() const;
  size_t removal_count() const;

  // The value as it now stands, in `scratch` if need be.
  std::string_view text(std::string& scratch) const;
  // With its key.
  std::string member_text() const;
};

// The value that fills `text`, which must be padded as inputs are. If it is no JSON, returns
// nothing and sets `fault`.
std::optional<Item> parse_item(const sdk::Call& call, std::string_view text, const char*& fault);

// What the value could become as a `type` of JSON Schema without losing anything.
std::optional<Item> coerced(const Item& item, std::string_view type);

} // namespace assay::json_schema
