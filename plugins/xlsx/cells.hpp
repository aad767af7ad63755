// A sheet's filled cells, held compactly. Empty cells and rows take no room.
#pragma once

#include "xlsx/strings.hpp"

namespace assay::xlsx {

constexpr uint32_t max_rows = 1U << 20U;
constexpr uint32_t max_columns = 1U << 14U;

// Both count from 1.
struct Address {
  auto operator<=>(const Address&) const = default;

  uint32_t row = 0;
  uint32_t column = 0;
};

struct Area {
  bool holds(Address cell) const {
    return cell.row >= first.row && cell.row <= last.row && cell.column >= first.column &&
           cell.column <= last.column;
  }

  Address first;
  Address last;
};

// From text such as "B7". Row 0 if that is no cell of a sheet.
inline Address parse_address(std::string_view text) {
  constexpr size_t longest = std::string_view("XFD1048576").size();
  Address address;
  size_t index = 0;
  if (text.size() > longest) {
    return {};
  }
  for (; index < text.size() && index < 3 && text[index] >= 'A'; ++index) {
    const unsigned letter = (static_cast<unsigned char>(text[index]) | 0x20U) - 'a';
    if (letter >= 26) {
      return {};
    }
    address.column = address.column * 26 + letter + 1;
  }
  for (; index < text.size(); ++index) {
    const unsigned digit = static_cast<unsigned char>(text[index]) - '0';
    if (digit > 9) {
      return {};
    }
    address.row = address.row * 10 + digit;
  }
  return address.column - 1 < max_columns && address.row <= max_rows ? address : Address{};
}

std::optional<Area> parse_area(std::string_view text);
std::string column_letters(uint32_t column);

enum class Kind : uint8_t {
  shared, // text, in a Block only
  text,
  number,      // as JSON would write it
  long_number, // any other finite number
  boolean,
  error,
  iso_moment,
  date, // these four hold a number of days
  time,
  date_and_time,
  duration,
  unstored,     // a formula with no value
  formula_zero, // a formula's 0 that may stand in for no value
};

struct Cell {
  uint32_t column;
  Kind kind;
  std::string_view text;
};

struct Row {
  uint32_t number = 0;
  bool hidden = false;
  bool sums_above = false; // a formula adds up the cells over its own
};

// A run of whole rows, none of them blank.
struct Block {
  struct PackedCell {
    uint32_t value; // the index of a shared string, else the size of its text
    uint16_t column;
    Kind kind;
  };
  struct PackedRow {
    Row row;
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
      visit(row, std::span<const Cell>(unpacked));
    }
  }

  std::vector<PackedRow> rows;
  std::vector<PackedCell> cells;
  std::string texts;
};

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && xml::is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && xml::is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

} // namespace assay::xlsx
