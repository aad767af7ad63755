// A sheet's filled cells, held compactly. Empty cells and rows take no room.
#pragma once

#include <assay/grid/address.hpp>
#include <assay/grid/notes.hpp>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace assay::grid {

enum class Kind : uint8_t {
  shared, // text, in a Block only
  text,
  number,      // as JSON would write it
  long_number, // any other finite number
  boolean,     // "true" or "false"
  error,       // such as "#DIV/0!"
  iso_moment,  // a date, a time, both, or a duration
  date,        // these four hold a number of days
  time,
  date_and_time,
  duration,
  unstored, // a formula with no value
};

struct Cell {
  uint32_t column;
  Kind kind;
  std::string_view text;
};
using Cells = std::span<const Cell>;

struct SheetRow {
  uint32_t number = 0;
  bool hidden = false;
  bool sums_above = false; // a formula adds up the cells over its own
};

// The texts that cells refer to by their index.
class SharedStrings {
public:
  // Append the next one here, then call `end_text`.
  std::string& buffer() { return texts_; }
  size_t text_begin() const { return bounds_.back(); }
  void end_text() {
    has_empty_ |= texts_.size() == bounds_.back();
    bounds_.push_back(texts_.size());
  }

  size_t size() const { return bounds_.size() - 1; }
  bool is_empty(size_t index) const { return has_empty_ && (*this)[index].empty(); }
  std::string_view operator[](size_t index) const {
    return {texts_.data() + bounds_[index], texts_.data() + bounds_[index + 1]};
  }

private:
  std::string texts_;
  std::vector<size_t> bounds_{0};
  bool has_empty_ = false;
};

// A run of whole rows, none of them blank.
struct Block {
  struct PackedCell {
    uint32_t value; // the index of a shared string, else the size of its text
    uint16_t column;
    Kind kind;
  };
  struct PackedRow {
    SheetRow row;
    uint32_t cell_count;
  };

  size_t memory() const {
    return cells.capacity() * sizeof(PackedCell) + rows.capacity() * sizeof(PackedRow) +
           texts.capacity();
  }

  // Calls visit(row, cells) for each row. The cells' text lasts as long as the block.
  template <typename Visit> void for_each_row(const SharedStrings& strings, Visit&& visit) const {
    std::vector<Cell> unpacked;
    const PackedCell* packed = cells.data();
    const char* text = texts.data();
    for (const auto& [row, cell_count] : rows) {
      unpacked.resize(cell_count);
      for (Cell& cell : unpacked) {
        const auto [value, column, kind] = *packed++;
        if (kind == Kind::shared) {
          cell = {column, Kind::text, strings[value]};
        } else {
          cell = {column, kind, {text, value}};
          text += value;
        }
      }
      visit(row, Cells(unpacked));
    }
  }

  std::vector<PackedRow> rows;
  std::vector<PackedCell> cells;
  std::string texts;
};

using SharedBlock = std::shared_ptr<const Block>;
// Gets a sheet's blocks in order, but not on one thread. None is empty.
using TakeBlock = std::function<void(const SharedBlock&)>;

// What is known of a sheet only at its end.
struct SheetFacts {
  Notes notes;
  std::vector<Area> merges;
};

// Packs a sheet's cells, which come row by row and from left to right, into blocks.
class SheetWriter {
public:
  explicit SheetWriter(TakeBlock take) : take_(std::move(take)) {}

  void add(Address at, Kind kind, std::string_view text) {
    set_value(text);
    end_cell(at, kind);
  }

  // To save a copy, a cell's value may instead be gathered at the end of the buffer.
  std::string& buffer() { return block_.texts; }
  size_t value_begin() const { return value_begin_; }
  std::string_view value() const { return std::string_view(block_.texts).substr(value_begin_); }
  void set_value(std::string_view text) {
    block_.texts.resize(value_begin_);
    block_.texts += text;
  }

  // Adds the cell, unless it is empty text or out of place. A shared one has only its index.
  [[gnu::always_inline]] void end_cell(Address at, Kind kind, uint32_t shared_index = 0) {
    const auto size = static_cast<uint32_t>(value().size());
    if (kind == Kind::text && size == 0) {
      return;
    }
    if (at <= last_ || !is_on_sheet(at)) [[unlikely]] {
      return refuse(at);
    }
    if (at.row != last_.row) {
      begin_row(at.row);
    }
    if (kind == Kind::unstored) [[unlikely]] {
      note(Note::unstored_formula, at);
    }
    last_ = at;
    value_begin_ = block_.texts.size();
    ++block_.rows.back().cell_count;
    block_.cells.push_back(
        {kind == Kind::shared ? shared_index : size, static_cast<uint16_t>(at.column), kind});
  }

  // What is known of the row that the cell just added is in.
  void mark_row(uint32_t number, bool hidden, bool sums_above) {
    if ((hidden || sums_above) && number == last_.row && !block_.rows.empty()) {
      block_.rows.back().row.hidden |= hidden;
      block_.rows.back().row.sums_above |= sums_above;
    }
  }

  void merge(Area area);
  void note(Note note, Address at) { facts_.notes.add(note, {at.row, at.column}); }

  SheetFacts finish();

private:
  void begin_row(uint32_t number);
  void refuse(Address at);

  TakeBlock take_;
  SheetFacts facts_;
  Block block_;
  size_t value_begin_ = 0;
  Address last_;
};

// Whether a formula such as SUM(B2:B9), in Excel's syntax, adds up cells over its own.
bool sums_above(std::string_view formula, Address cell);
bool is_above(Area summed, Address cell);

} // namespace assay::grid
