// Making Python's strings and numbers. Each function returns a new reference, or throws.
#pragma once

#include "python/interpreter.hpp"

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace assay::python {

PyObject* make_string(std::string_view text, uint32_t field);
PyObject* make_number(std::string_view text, uint32_t field);

// Remembers short texts, so that those that repeat share one object. It holds no reference.
class StringCache {
public:
  static constexpr size_t longest = 24;

  struct Entry {
    uint64_t first = 0;
    uint64_t middle = 0;
    uint64_t last = 0;
    uint32_t size = 0;
    uint32_t field = 0; // for the caller
    PyObject* object = nullptr;
  };

  // It has 2 to the power of `bits` entries.
  explicit StringCache(unsigned bits = 12) : shift_(64 - bits), entries_(size_t{1} << bits) {}

  size_t size() const { return entries_.size(); }

  // The entry for a text of at most `longest` bytes. Its `object` is null if it is new.
  Entry& find(std::string_view text) {
    const size_t size = text.size();
    uint64_t first = 0;
    uint64_t middle = 0;
    uint64_t last = 0;
    if (size >= 8) {
      first = load<uint64_t>(text, 0);
      middle = load<uint64_t>(text, size / 2 - 4);
      last = load<uint64_t>(text, size - 8);
    } else if (size >= 4) {
      first = load<uint32_t>(text, 0);
      last = load<uint32_t>(text, size - 4);
    } else if (size > 0) {
      first = load<uint8_t>(text, 0) << 8U | load<uint8_t>(text, size / 2);
      last = load<uint8_t>(text, size - 1);
    }
    constexpr uint64_t mixer = 0x9E3779B97F4A7C15;
    Entry& entry = entries_[((first * mixer + middle + size) * mixer + last) * mixer >> shift_];
    if (entry.first != first || entry.middle != middle || entry.last != last ||
        entry.size != size) {
      entry = {first, middle, last, static_cast<uint32_t>(size)};
    }
    return entry;
  }

private:
  template <typename Word> static uint64_t load(std::string_view text, size_t at) {
    Word word = 0;
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  }

  unsigned shift_;
  std::vector<Entry> entries_;
};

} // namespace assay::python
