// Entries as the whole numbers that a typed engine or writer stores.
#pragma once

#include "tables/column_info.hpp"

#include <algorithm>
#include <array>

namespace assay::tables {

// A figure as digits and a power of ten: 12.50 is 125 and -1.
struct Figure {
  static constexpr int most_digits = 38;

  // Nothing if it is infinite, or has too many digits. A real counts as its shortest digits.
  static std::optional<Figure> of(const Value& number);

  int decimals() const { return std::max(-exponent, 0); }
  int whole_digits() const { return std::max(digit_count + exponent, 0); }

  __int128 digits = 0;
  int digit_count = 0;
  int exponent = 0;
};

// A whole number of this many digits survives being divided by one of these and multiplied again.
constexpr std::array<double, 16> powers_of_ten{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

inline int64_t nearest_integer(double number) {
  return static_cast<int64_t>(number + (number < 0 ? -0.5 : 0.5));
}

// `native` without its short cuts.
std::optional<__int128> native_with_care(const Value& entry, const ColumnInfo& column);

// By the column's type: a number's digits at its scale, 0 or 1, days since 1970, or microseconds
// (since 1970, in UTC if it has a zone; since midnight; or of a duration). Nothing for NULL, an odd
// cell, floating point, text and JSON.
inline std::optional<__int128> native(const Value& entry, const ColumnInfo& column) {
  if (entry.kind == Value::Kind::integer && column.type <= ColumnType::integer) {
    return entry.integer;
  }
  if (entry.kind == Value::Kind::real && column.precision > 0 &&
      column.precision < powers_of_ten.size()) {
    return nearest_integer(entry.real * powers_of_ten[column.scale]);
  }
  return native_with_care(entry, column);
}

} // namespace assay::tables
