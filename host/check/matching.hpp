// Pairing the items of two lists by their hashes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace assay {

// A hash of two hashes, in their order. Baselines store what it gives, so it must not change.
inline uint64_t chain_hash(uint64_t first, uint64_t second) {
  uint64_t bits = first * 0x9E3779B97F4A7C15U + second + 1;
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31U;
}

struct Hashed {
  uint64_t hash;
  uint64_t position;

  auto operator<=>(const Hashed&) const = default;
};

// Calls `pair` with the positions of items whose hashes are equal, and leaves only the others in
// the lists, which are in the order of their positions before and after.
template <typename Pair>
void take_pairs(std::vector<Hashed>& before, std::vector<Hashed>& after, Pair&& pair) {
  // Most versions share their start and their end, which then need no sorting.
  while (!before.empty() && !after.empty() && before.back().hash == after.back().hash) {
    pair(before.back().position, after.back().position);
    before.pop_back();
    after.pop_back();
  }
  size_t left = 0;
  for (; left < std::min(before.size(), after.size()) && before[left].hash == after[left].hash;
       ++left) {
    pair(before[left].position, after[left].position);
  }
  size_t right = left;
  std::sort(before.begin() + static_cast<ptrdiff_t>(left), before.end());
  std::sort(after.begin() + static_cast<ptrdiff_t>(right), after.end());
  size_t kept_before = 0;
  size_t kept_after = 0;
  while (left < before.size() || right < after.size()) {
    if (right == after.size() || (left < before.size() && before[left].hash < after[right].hash)) {
      before[kept_before++] = before[left++];
    } else if (left == before.size() || after[right].hash < before[left].hash) {
      after[kept_after++] = after[right++];
    } else {
      pair(before[left++].position, after[right++].position);
    }
  }
  before.resize(kept_before);
  after.resize(kept_after);
  for (std::vector<Hashed>* rest : {&before, &after}) {
    std::sort(rest->begin(), rest->end(),
              [](const Hashed& one, const Hashed& other) { return one.position < other.position; });
  }
}

} // namespace assay
