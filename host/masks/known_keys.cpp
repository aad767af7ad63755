#include "masks/known_keys.hpp"

#include "base/text.hpp"

// A call would cost more than hashing a key does.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace assay {

KnownKeys::Key KnownKeys::about(std::string_view key) {
  constexpr size_t fewest_slots = 32;
  constexpr size_t most_slots = 2048;
  // An empty slot must not pass for the empty key, which a label may cover.
  constexpr const char* unused = "\xFF";
  if (answers_.empty()) {
    answers_.assign(fewest_slots, {unused, {}});
    labels_ = facts_ != nullptr ? labels_above(mask_, *facts_, 0, 0) : LabelsAbove();
  }
  // Two slots for each key, so that two which share one do not drive each other out.
  const size_t slot = XXH3_64bits(key.data(), key.size()) & (answers_.size() - 1);
  for (const size_t place : {slot, slot ^ 1U}) {
    if (answers_[place].text == key) {
      return answers_[place].key;
    }
  }
  // Small files are many, so it grows only when it is crowded.
  if (answers_[slot ^ 1U].text != unused && answers_.size() < most_slots) {
    answers_.assign(answers_.size() * 4, {unused, {}});
    return about(key);
  }
  static const std::vector<std::string> lists{"columns", "cols", "fields", "header", "headers"};
  const auto above = labels_.find(key);
  const std::string* label = above != labels_.end() ? &above->second : nullptr;
  answers_[slot ^ 1U] = std::move(answers_[slot]);
  answers_[slot] = {
      std::string(key),
      {mask_.hides(key) ? keep(key) : label, role_of(key), contains(lists, ascii_lower(key))}};
  return answers_[slot].key;
}

const std::string* KnownKeys::keep(std::string_view field) {
  constexpr size_t most_fields = 1000;
  static const std::string unnamed = "a field";
  if (const auto known = fields_.find(field); known != fields_.end()) {
    return &*known;
  }
  return fields_.size() < most_fields ? &*fields_.emplace(field).first : &unnamed;
}

} // namespace assay
