// Cells and ranges as spreadsheets name them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::grid {

// The size of a sheet.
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

// From text such as "B7". A part that is left out, as in "B" or "7", is 0. Both are for other text.
inline Address parse_address(std::string_view text) {
  constexpr size_t most_letters = 3;
  constexpr size_t most_digits = 9;
  Address address;
  size_t index = 0;
  for (; index < text.size() && index < most_letters && text[index] >= 'A'; ++index) {
    const unsigned letter = (static_cast<unsigned char>(text[index]) | 0x20U) - 'a';
    if (letter >= 26) {
      return {};
    }
    address.column = address.column * 26 + letter + 1;
  }
  if (text.size() - index > most_digits) {
    return {};
  }
  for (; index < text.size(); ++index) {
    const unsigned digit = static_cast<unsigned char>(text[index]) - '0';
    if (digit > 9) {
      return {};
    }
    address.row = address.row * 10 + digit;
  }
  return address;
}

inline bool is_on_sheet(Address cell) {
  return cell.row - 1 < max_rows && cell.column - 1 < max_columns;
}

// From "A5:F15", "$A$5:$F$15" or one cell. Nothing unless it lies on a sheet.
std::optional<Area> parse_area(std::string_view text);

std::string column_letters(uint32_t column);

} // namespace assay::grid
