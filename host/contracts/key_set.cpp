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

void KeySet::find_absent_from(const KeySet& other,
                              const std::function<void(const KeyEntry&)>& found) const {
  for_each_part([&](size_t part) {
    Earliest others(other.parts_[part]);
    for (const KeyEntry& entry : parts_[part]) {
      if (others[entry] == nullptr) {
        found(entry);
      }
    }
  });
}

} // namespace assay::contracts
