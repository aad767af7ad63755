#include "contracts/key_set.hpp"

#include "os/parallel.hpp"

#include <xxhash.h>

#include <bit>

namespace assay::contracts {
namespace {

// For each key of a part, the entry with the earliest place.
class Earliest {
public:
  explicit Earliest(const std::vector<KeyEntry>& entries)
      : slots_(std::bit_ceil(entries.size() * 2 + 1)) {
    for (const KeyEntry& entry : entries) {
      const KeyEntry*& known = (*this)[entry];
      known = known == nullptr || entry.place < known->place ? &entry : known;
    }
  }

  // Null if there is none.
  const KeyEntry*& operator[](const KeyEntry& key) {
    for (size_t at = key.low;; ++at) {
      const KeyEntry*& slot = slots_[at & (slots_.size() - 1)];
      if (slot == nullptr || (slot->high == key.high && slot->low == key.low)) {
        return slot;
      }
    }
  }

private:
  std::vector<const KeyEntry*> slots_;
};

} // namespace

KeyEntry::KeyEntry(std::string_view key, uint64_t row_place, uint32_t cell_shift)
    : shift(cell_shift), place(row_place) {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  high = hash.high64;
  low = static_cast<uint32_t>(hash.low64);
}

void KeySet::add(std::span<const KeyEntry> entries) {
  const std::lock_guard lock(mutex_);
  for (const KeyEntry& entry : entries) {
    parts_[entry.high & (parts_.size() - 1)].push_back(entry);
  }
  size_ += entries.size();
}

void KeySet::for_each_part(const std::function<void(size_t)>& task) const {
  constexpr uint64_t worth_threads = 50000;
  parallel_for(
      parts_.size(), [&](uint64_t part, uint32_t) { task(part); },
      size_ < worth_threads ? 1 : core_count());
}

void KeySet::find_repeats(
    const std::function<void(const KeyEntry&, const KeyEntry& first)>& found) const {
  for_each_part([&](size_t part) {
    Earliest earliest(parts_[part]);
    for (const KeyEntry& entry : parts_[part]) {
      if (const KeyEntry* first = earliest[entry]; first != &entry) {
        found(entry, *first);
      }
    }
  });
}

void KeySet::for_each(const std::function<void(const KeyEntry&)>& found) const {
  for_each_part([&](size_t part) {
    for (const KeyEntry& entry : parts_[part]) {
      found(entry);
    }
  });
}

KeyIndex::KeyIndex(const std::deque<KeySet>& sets) : parts_(sets.front().parts_.size()) {
  sets.front().for_each_part([&](size_t index) {
    size_t size = 0;
    for (const KeySet& keys : sets) {
      size += keys.parts_[index].size();
    }
    Part& part = parts_[index];
    part.resize(size * 3 / 2 + 1);
    for (auto set = static_cast<uint32_t>(sets.size()); set > 0; --set) {
      for (const KeyEntry& entry : sets[set - 1].parts_[index]) {
        part[slot_of(part, entry)] = {entry.high, entry.low, set};
      }
    }
  });
}

size_t KeyIndex::slot_of(const Part& part, const KeyEntry& key) {
  size_t at = (uint64_t{key.low} * part.size()) >> 32U;
  while (part[at].set != 0 && (part[at].high != key.high || part[at].low != key.low)) {
    at = at + 1 < part.size() ? at + 1 : 0;
  }
  return at;
}

uint32_t KeyIndex::first_set_with(const KeyEntry& key) const {
  const Part& part = parts_[key.high & (parts_.size() - 1)];
  return part[slot_of(part, key)].set;
}

size_t KeyIndex::memory() const {
  size_t slots = 0;
  for (const Part& part : parts_) {
    slots += part.size();
  }
  return slots * sizeof(Slot);
}

} // namespace assay::contracts
