#pragma once

#include "detect/lists.hpp"

#include <span>
#include <unordered_map>

namespace assay::detect {

struct Letter {
  enum class Case : uint8_t { none, lower, upper, caseless };
  Case letter_case;
  // In lower case and without accents. Zeros fill the rest.
  std::array<char, 3> folded;
};

struct NamedList {
  std::string_view name;
  Lists list;
};

// Made by compile_words.py, so that nothing is loaded at the start.
namespace compiled {
// By code point, up to the general punctuation.
extern const std::array<Letter, 0x2000> letters;
// An open hash table. A slot has a hash's upper 48 bits, and an index into `list_sets`.
extern const std::span<const uint64_t> slots;
extern const std::span<const Lists> list_sets;
extern const std::span<const NamedList> named_lists;
} // namespace compiled

// FNV-1a, of a word's or phrase's folded letters and digits.
struct WordHash {
  uint64_t value = 0xCBF29CE484222325;

  void add(char byte) { value = (value ^ static_cast<uint8_t>(byte)) * 0x100000001B3; }
  // Short words differ in few of FNV's bits, so they are spread once more.
  size_t slot() const { return value * 0x9E3779B97F4A7C15 >> 40; }
};

// Tells which lists a word is on.
class Lexicon {
public:
  void add(WordHash word, Lists lists) {
    added_[word.value] |= lists;
    fingerprint_ = (fingerprint_ ^ word.value) * 31 + lists;
  }
  // Differs between lexicons that differ.
  uint64_t fingerprint() const { return fingerprint_; }

  Lists lists_of(WordHash word) const {
    Lists lists = 0;
    const size_t last = compiled::slots.size() - 1;
    for (size_t at = word.slot() & last; compiled::slots[at] != 0; at = (at + 1) & last) {
      if ((compiled::slots[at] ^ word.value) >> 16 == 0) {
        lists = compiled::list_sets[compiled::slots[at] & 0xFFFF];
        break;
      }
    }
    if (!added_.empty()) {
      const auto found = added_.find(word.value);
      lists |= found == added_.end() ? 0 : found->second;
    }
    return lists;
  }

private:
  std::unordered_map<uint64_t, Lists> added_;
  uint64_t fingerprint_ = 0;
};

} // namespace assay::detect
