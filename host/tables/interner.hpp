#pragma once

#include "tables/cell.hpp"
#include "tables/workspace.hpp"

namespace assay::tables {

// Gives each distinct cell a code, from 1 in the order of arrival. NULL is 0. For one thread at a
// time.
class Interner {
public:
  explicit Interner(Workspace& workspace);

  // From then on a long text may get several codes, where looking it up seems not to pay.
  void allow_repeats() { allows_repeats_ = true; }
  bool may_have_repeats() const { return may_have_repeats_; }
  void intern(std::span<const assay_cell> cells, uint32_t* codes);
  // Frees what only `intern` needs.
  void close() {
    slots_.release();
    direct_.release();
  }

  uint32_t size() const { return ends_.size() - 1; } // with NULL
  uint64_t text_size() const { return text_.size(); }
  assay_cell cell(uint32_t code) const {
    return {start_of(code), static_cast<uint32_t>(start_of(code + 1) - start_of(code)),
            static_cast<uint8_t>(ends_[code + 1])};
  }

private:
  // A short cell is wholly in `word` and `rest`, so finding it touches one cache line. Of a long
  // one they hold a hash.
  struct Slot {
    uint64_t word;
    uint32_t rest;
    uint32_t code; // 0 if the slot is free
  };

  const char* start_of(uint32_t code) const { return text_.begin() + (ends_[code] >> 8U); }
  static Slot key_of(const assay_cell& cell);
  size_t home_of(const Slot& key) const;
  uint32_t code_at_home(const Slot& key, size_t home) const;
  void look_up(std::span<const assay_cell> cells, uint32_t* codes);
  void intern_among_few(std::span<const assay_cell> cells, uint32_t* codes);
  void intern_group(std::span<const assay_cell> cells, uint32_t* codes);
  uint32_t find_or_add(const Slot& key, size_t home, const assay_cell& cell);
  uint32_t add(const assay_cell& cell);
  uint64_t direct_index(const assay_cell& cell) const;
  size_t intern_direct(std::span<const assay_cell> cells, std::span<uint8_t> rows, uint32_t* codes);
  bool widen_direct();
  void make_room(size_t more);

  Workspace* workspace_;
  bool allows_repeats_ = false;
  bool may_have_repeats_ = false;
  Buffer<Slot> slots_;
  size_t slots_used_ = 0;
  uint32_t shift_ = 64;
  // Ids and prices are found by their digits, in far less memory. They are then not in `slots_`.
  Buffer<uint32_t> direct_;
  uint32_t direct_kind_ = ASSAY_CELL_NULL;
  uint32_t direct_decimals_ = 0;
  char direct_mark_ = '.';
  // At `code + 1`, where that cell ends in `text_`, above a byte with its kind.
  Buffer<uint64_t> ends_;
  Buffer<char> text_;
};

} // namespace assay::tables
