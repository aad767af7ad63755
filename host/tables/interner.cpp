#include "tables/interner.hpp"

#include "base/digest.hpp"

#include <array>
#include <bit>

namespace assay::tables {
namespace {

constexpr uint32_t longest_short = 11;
// Enough lookups in flight to hide the wait for memory.
constexpr size_t group_size = 64;

template <typename Word> uint64_t load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// It moves with the program's address, so that no file can be made to collide. No result shows it.
uint64_t seed() { return reinterpret_cast<uintptr_t>(&seed) * 0x9E3779B97F4A7C15; }

} // namespace

Interner::Interner(Workspace& workspace)
    : workspace_(&workspace), slots_(workspace), kinds_(workspace, 1), starts_(workspace, 2),
      text_(workspace) {}

inline Interner::Slot Interner::key_of(const assay_cell& cell) {
  const char* data = cell.data;
  const uint32_t size = cell.kind == ASSAY_CELL_NULL ? 0 : cell.size;
  Slot key{0, cell.kind << 4U | std::min(size, longest_short + 1), 0};
  if (size > longest_short) {
    key.word = quick_hash({data, size}, seed());
  } else if (size >= 4) {
    // Three loads that overlap as needed, so that the size costs no branch.
    key.word = load<uint32_t>(data) | load<uint32_t>(data + std::min(size - 4, 4U)) << 32U;
    key.rest |= load<uint32_t>(data + size - 4) & ~0xFFU;
  } else if (size > 0) {
    key.word = load<uint8_t>(data) | load<uint8_t>(data + size / 2) << 8U |
               load<uint8_t>(data + size - 1) << 16U;
  }
  return key;
}

inline size_t Interner::home_of(const Slot& key) const {
  const __uint128_t product = __uint128_t{key.word ^ seed()} * (key.rest ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product ^ product >> 64U) * 0x9E3779B97F4A7C15 >> shift_;
}

inline uint32_t Interner::find_or_add(const Slot& key, size_t home, const assay_cell& cell) {
  size_t index = home;
  for (; slots_[index].code != 0; index = (index + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[index];
    if (slot.word == key.word && slot.rest == key.rest &&
        (cell.size <= longest_short || text_of(this->cell(slot.code)) == text_of(cell))) {
      return slot.code;
    }
  }
  slots_[index] = {key.word, key.rest, size()};
  kinds_.push(cell.kind);
  text_.append(text_of(cell));
  starts_.push(text_.size());
  return slots_[index].code;
}

void Interner::make_room(size_t more) {
  // A small table is kept sparse, as a second probe costs more than the memory.
  const size_t wanted = size() + more;
  const size_t needed = wanted < 8192 ? wanted + 3 * size_t{size()} : wanted + wanted / 2;
  if (needed < slots_.size()) {
    return;
  }
  const Buffer<Slot> old =
      std::exchange(slots_, Buffer<Slot>(*workspace_, std::bit_ceil(needed + 1)));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const Slot& slot : old) {
    if (slot.code != 0) {
      size_t index = home_of(slot);
      while (slots_[index].code != 0) {
        index = (index + 1) & (slots_.size() - 1);
      }
      slots_[index] = slot;
    }
  }
}

void Interner::intern(std::span<const assay_cell> cells, uint32_t* codes) {
  std::array<Slot, group_size> keys;
  std::array<size_t, group_size> homes;
  for (size_t first = 0; first < cells.size(); first += group_size) {
    const auto group = cells.subspan(first, std::min(group_size, cells.size() - first));
    make_room(group.size());
    for (size_t index = 0; index < group.size(); ++index) {
      keys[index] = key_of(group[index]);
      homes[index] = home_of(keys[index]);
      __builtin_prefetch(&slots_[homes[index]]);
    }
    for (size_t index = 0; index < group.size(); ++index) {
      codes[first + index] = group[index].kind == ASSAY_CELL_NULL
                                 ? 0
                                 : find_or_add(keys[index], homes[index], group[index]);
    }
  }
}

} // namespace assay::tables
