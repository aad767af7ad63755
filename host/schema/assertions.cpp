#include "schema/assertions.hpp"

#include "base/text.hpp"
#include "policy/mask.hpp"
#include "schema/evaluator.hpp"

#include <algorithm>

namespace assay::schema {
namespace {

constexpr uint32_t few_items = 12;

// The last item that repeats an earlier one, after the nearest such.
std::vector<uint64_t> equal_scalars(const Value& array) {
  const Value* items = &array + 1;
  for (uint64_t later = array.size; later-- > 1;) {
    for (uint64_t earlier = later; earlier-- > 0;) {
      if (equals(items[earlier], items[later])) {
        return {earlier, later};
      }
    }
  }
  return {};
}

} // namespace

void MaskedValueTested::explain(const Mask& mask) const {
  refuse("Refused: {}. {}", what(), mask.explain(field_));
}

void refuse_masked(const Node& node, const Value& value) {
  const Value* at = &value;
  if ((value.flags & Value::masked) == 0) {
    while ((at->flags & Value::masked) == 0 && at + 1 != &value + value.extent) {
      ++at;
    }
  }
  throw MaskedValueTested(at->key(), node.place);
}

void guard_masked(const Node& node, const Value& value) {
  const uint8_t kind = bit(value.kind);
  const bool compares = (node.compared & kind) != 0;
  if ((value.flags & Value::masked) == 0) {
    if ((value.flags & Value::holds_masked) != 0 &&
        (compares || (value.kind == Kind::array && node.unique_items))) {
      refuse_masked(node, value);
    }
    return;
  }
  // A value's JSON type counts as structure, as a column's type does.
  const bool looks_inside = value.kind == Kind::object
                                ? node.unevaluated_properties || !node.dependencies.empty()
                                : value.kind == Kind::array && node.unevaluated_items;
  if (value.kind != Kind::null &&
      (!node.constants.empty() || (node.tested & kind) != 0 || looks_inside ||
       (value.kind == Kind::number && node.integers != Integers::none))) {
    refuse_masked(node, value);
  }
}

uint64_t character_count(std::string_view text) {
  uint64_t count = 0;
  for (const char byte : text) {
    count += is_continuation(byte) ? 0 : 1;
  }
  return count;
}

uint64_t item_count(const Value& array) {
  return array.size + (array.fold != nullptr ? array.fold->count : 0);
}

uint64_t distinct_key_count(const Value& object) {
  std::vector<std::string_view> keys;
  for (const Value& member : object) {
    keys.push_back(member.key());
  }
  std::sort(keys.begin(), keys.end());
  return static_cast<uint64_t>(std::unique(keys.begin(), keys.end()) - keys.begin());
}

bool has_member(const Value& object, std::string_view key) {
  for (const Value& member : object) {
    if (member.key() == key) {
      return true;
    }
  }
  return false;
}

std::vector<uint64_t> equal_items(const Value& array) {
  if (array.fold == nullptr && array.size <= few_items && array.extent == array.size + 1) {
    return equal_scalars(array);
  }
  std::vector<std::pair<Fingerprint, uint64_t>> items;
  items.reserve(item_count(array));
  for (const Value& item : array) {
    items.emplace_back(fingerprint(item), items.size());
  }
  for (size_t at = 0; array.fold != nullptr && at < array.fold->fingerprints.size(); ++at) {
    items.emplace_back(array.fold->fingerprints[at], items.size());
  }
  std::sort(items.begin(), items.end());
  std::vector<uint64_t> pair;
  for (size_t at = 1; at < items.size(); ++at) {
    if (items[at].first == items[at - 1].first &&
        (pair.empty() || items[at].second > pair.back())) {
      pair = {items[at - 1].second, items[at].second};
    }
  }
  return pair;
}

} // namespace assay::schema
