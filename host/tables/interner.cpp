#include "tables/interner.hpp"

#include "base/digest.hpp"
#include "tables/short_digits.hpp"

#include <array>
#include <bit>

namespace assay::tables {
namespace {

constexpr uint32_t longest_short = 11;
// Enough lookups in flight to hide the wait for memory.
constexpr size_t group_size = 128;
constexpr size_t few_cells = 4096;
constexpr size_t very_few_cells = 64;
constexpr size_t slots_per_line = 4;

template <typename Word> uint64_t load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// It moves with the program's address, so that no file can be made to collide. No result shows it.
uint64_t seed() { return reinterpret_cast<uintptr_t>(&seed) * 0x9E3779B97F4A7C15; }

} // namespace

Interner::Interner(Workspace& workspace)
    : workspace_(&workspace), slots_(workspace), direct_(workspace), ends_(workspace, 2),
      text_(workspace) {}

[[gnu::always_inline]] inline Interner::Slot Interner::key_of(const assay_cell& cell) {
  const char* data = cell.data;
  const uint32_t size = cell.size;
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

// The first slot of a cache line.
[[gnu::always_inline]] inline size_t Interner::home_of(const Slot& key) const {
  const __uint128_t product = __uint128_t{key.word ^ seed()} * (key.rest ^ 0xD6E8FEB86659FD93);
  return (static_cast<uint64_t>(product ^ product >> 64U) * 0x9E3779B97F4A7C15 >> shift_) &
         ~(slots_per_line - 1);
}

// Without a branch, as which slot matches cannot be foreseen.
[[gnu::always_inline]] inline uint32_t Interner::code_at_home(const Slot& key, size_t home) const {
  uint32_t code = 0;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < slots_per_line; ++offset) {
    const Slot& slot = slots_[home + offset];
    const bool matches = ((slot.word ^ key.word) | (slot.rest ^ key.rest)) == 0;
    code = std::max(code, slot.code & -static_cast<uint32_t>(matches));
  }
  return code;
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
  slots_[index] = {key.word, key.rest, add(cell)};
  ++slots_used_;
  return slots_[index].code;
}

inline uint32_t Interner::add(const assay_cell& cell) {
  text_.append(text_of(cell));
  ends_.push(text_.size() << 8U | static_cast<uint8_t>(cell.kind));
  return size() - 1;
}

// The digits of a short number with `direct_decimals_`, which no other cell has.
[[gnu::always_inline]] inline uint64_t Interner::direct_index(const assay_cell& cell) const {
  if (direct_kind_ == stored_kind) {
    return cell.size == 8   ? load<uint64_t>(cell.data)
           : cell.size == 4 ? load<uint32_t>(cell.data)
                            : UINT64_MAX;
  }
  return cell.kind == direct_kind_ ? short_digits(text_of(cell), direct_decimals_, direct_mark_)
                                   : UINT64_MAX;
}

// Widens `direct_` if the latest cells are numbers that lie close enough together.
bool Interner::widen_direct() {
  constexpr uint32_t sample_size = 64;
  constexpr uint64_t most_room_per_cell = 32;
  if (size() < few_cells) {
    return false;
  }
  if (direct_.size() == 0) {
    direct_kind_ = cell(size() - 1).kind;
    const std::string_view latest = text_of(cell(size() - 1));
    const size_t mark = latest.find_last_of(".,");
    direct_decimals_ = mark == latest.npos ? 0 : latest.size() - mark - 1;
    direct_mark_ = mark == latest.npos ? '.' : latest[mark];
  }
  uint32_t fitting = 0;
  uint64_t greatest = 0;
  for (uint32_t code = size() - sample_size; code < size(); ++code) {
    if (const uint64_t index = direct_index(cell(code)); index < most_room_per_cell * size()) {
      ++fitting;
      greatest = std::max(greatest, index);
    }
  }
  if (fitting * 2 < sample_size || greatest < direct_.size()) {
    return false;
  }
  direct_.grow_to(greatest + greatest / 2 + 1);
  return true;
}

void Interner::make_room(size_t more) {
  // A small table is kept sparse, as a second probe costs more than the memory.
  const auto needed = [&] {
    const size_t thirds = slots_used_ < very_few_cells ? 39 : slots_used_ < few_cells / 4 ? 12 : 4;
    return more + slots_used_ * thirds / 3;
  };
  if (needed() < slots_.size()) {
    return;
  }
  if (widen_direct()) {
    for (Slot& slot : slots_) {
      if (const uint64_t index = direct_index(cell(slot.code)); index < direct_.size()) {
        direct_[index] = std::exchange(slot.code, 0);
        --slots_used_;
      }
    }
  }
  const Buffer<Slot> old =
      std::exchange(slots_, Buffer<Slot>(*workspace_, std::bit_ceil(needed() + slots_per_line)));
  // A new page that is read before it is written faults twice, and interrupts the other threads.
  constexpr size_t slots_per_page = 4096 / sizeof(Slot);
  for (size_t index = 0; index < slots_.size(); index += slots_per_page) {
    slots_[index] = {};
  }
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

// Codes the cells of `rows` that `direct_` takes, moves the others to the front, and counts those.
size_t Interner::intern_direct(std::span<const assay_cell> cells, std::span<uint8_t> rows,
                               uint32_t* codes) {
  std::array<uint64_t, group_size> indexes;
  for (const size_t row : rows) {
    indexes[row] = std::min<uint64_t>(direct_index(cells[row]), direct_.size());
    __builtin_prefetch(direct_.begin() + indexes[row]);
  }
  size_t others = 0;
  for (const uint8_t row : rows) {
    if (indexes[row] == direct_.size()) {
      rows[others++] = row;
      continue;
    }
    uint32_t& code = direct_[indexes[row]];
    codes[row] = code = code == 0 ? add(cells[row]) : code;
  }
  return others;
}

// The slots are then in the nearest cache, and so sparse that the first one tried is the right one.
void Interner::intern_among_few(std::span<const assay_cell> cells, uint32_t* codes) {
  const Slot* slots = slots_.begin();
  for (const assay_cell& cell : cells) {
    if (cell.kind == ASSAY_CELL_NULL) {
      *codes++ = 0;
      continue;
    }
    const Slot key = key_of(cell);
    const size_t home = home_of(key);
    const Slot& slot = slots[home];
    const bool is_found =
        slot.word == key.word && slot.rest == key.rest && cell.size <= longest_short;
    *codes++ = is_found ? slot.code : find_or_add(key, home, cell);
  }
}

// Each step asks for the memory that the next will read.
void Interner::intern_group(std::span<const assay_cell> cells, uint32_t* codes) {
  std::array<uint8_t, group_size> filled;
  size_t filled_count = 0;
  for (size_t row = 0; row < cells.size(); ++row) {
    codes[row] = 0;
    filled[filled_count] = row;
    filled_count += cells[row].kind != ASSAY_CELL_NULL ? 1 : 0;
  }
  if (direct_.size() > 0) {
    filled_count = intern_direct(cells, {filled.data(), filled_count}, codes);
  }
  std::array<Slot, group_size> keys;
  std::array<size_t, group_size> homes;
  for (const size_t row : std::span(filled.data(), filled_count)) {
    keys[row] = key_of(cells[row]);
    homes[row] = home_of(keys[row]);
    __builtin_prefetch(&slots_[homes[row]]);
  }
  std::array<uint8_t, group_size> unsure;
  size_t unsure_count = 0;
  for (const size_t row : std::span(filled.data(), filled_count)) {
    codes[row] = code_at_home(keys[row], homes[row]);
    const auto is_long = static_cast<uint32_t>(cells[row].size > longest_short);
    __builtin_prefetch(&ends_[codes[row] * is_long]);
    unsure[unsure_count] = row;
    unsure_count += is_long | static_cast<uint32_t>(codes[row] == 0);
  }
  for (const size_t row : std::span(unsure.data(), unsure_count)) {
    const char* text = start_of(codes[row]);
    const void* next_line = slots_.begin() + homes[row] + slots_per_line;
    const bool overflows = codes[row] == 0 && slots_[homes[row] + slots_per_line - 1].code != 0;
    __builtin_prefetch(text);
    __builtin_prefetch(overflows ? next_line : start_of(codes[row] + 1));
  }
  for (const size_t row : std::span(unsure.data(), unsure_count)) {
    if (codes[row] == 0 || text_of(cell(codes[row])) != text_of(cells[row])) {
      codes[row] = find_or_add(keys[row], homes[row], cells[row]);
    }
  }
}

void Interner::intern(std::span<const assay_cell> cells, uint32_t* codes) {
  constexpr size_t many_cells = size_t{1} << 16U;
  constexpr size_t sample_size = 16;
  constexpr uint32_t longest_number = 16;
  const uint32_t known = size();
  const auto is_long = [](const assay_cell& cell) { return cell.size > longest_number; };
  if (!allows_repeats_ || known < many_cells || cells.size() <= sample_size ||
      std::ranges::none_of(cells.first(sample_size), is_long)) {
    look_up(cells, codes);
    return;
  }
  // If the long cells of a sample are all new, the others are taken to be new too.
  look_up(cells.first(sample_size), codes);
  for (size_t row = 0; row < sample_size; ++row) {
    if (is_long(cells[row]) && codes[row] < known) {
      look_up(cells.subspan(sample_size), codes + sample_size);
      return;
    }
  }
  may_have_repeats_ = true;
  std::vector<assay_cell> others;
  for (size_t row = sample_size; row < cells.size(); ++row) {
    if (const assay_cell& cell = cells[row]; is_long(cell)) {
      codes[row] = add(cell);
    } else {
      others.push_back(cell);
    }
  }
  std::vector<uint32_t> other_codes(others.size());
  look_up(others, other_codes.data());
  for (size_t row = sample_size, next = 0; next < others.size(); ++row) {
    codes[row] = is_long(cells[row]) ? codes[row] : other_codes[next++];
  }
}

void Interner::look_up(std::span<const assay_cell> cells, uint32_t* codes) {
  for (size_t first = 0; first < cells.size(); first += group_size) {
    const auto group = cells.subspan(first, std::min(group_size, cells.size() - first));
    make_room(group.size());
    if (size() < very_few_cells) {
      intern_among_few(group, codes + first);
    } else {
      intern_group(group, codes + first);
    }
  }
}

} // namespace assay::tables
