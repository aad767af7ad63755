// The keys of a table's rows, for finding repeats and values that another table lacks.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace assay::contracts {

// A key is held as 96 bits of its hash. Among a billion keys, the odds that any two are confused
// are below one in a hundred billion.
struct KeyEntry {
  KeyEntry(std::string_view key, uint64_t row_place, uint32_t cell_shift);

  uint64_t high;
  uint32_t low;
  uint32_t shift;
  uint64_t place;
};

class KeySet {
public:
  // Any thread may add.
  void add(std::span<const KeyEntry> entries);

  // Both call `found` from several threads. `first` is the earliest row with the same key.
  void find_repeats(const std::function<void(const KeyEntry&, const KeyEntry& first)>& found) const;
  void for_each(const std::function<void(const KeyEntry&)>& found) const;

private:
  friend class KeyIndex;

  void for_each_part(const std::function<void(size_t)>& task) const;

  std::mutex mutex_;
  uint64_t size_ = 0;
  // By hash, so that each is searched within a core's cache.
  std::vector<std::vector<KeyEntry>> parts_{256};
};

// The keys of finished sets, one for each file of a table, for any number of tables to be looked up
// in.
class KeyIndex {
public:
  explicit KeyIndex(const std::deque<KeySet>& sets);

  // The first of the sets that has this key, from 1; or 0.
  uint32_t first_set_with(const KeyEntry& key) const;
  size_t memory() const;

private:
  struct Slot {
    uint64_t high = 0;
    uint32_t low = 0;
    uint32_t set = 0;
  };
  using Part = std::vector<Slot>;

  // The slot that holds the key, or else the free one where it belongs.
  static size_t slot_of(const Part& part, const KeyEntry& key);

  std::vector<Part> parts_;
};

} // namespace assay::contracts
