// What a receipt must say of a column's cells.
#pragma once

#include "tables/column_info.hpp"
#include "tables/typing.hpp"

#include <array>

namespace assay::tables {

struct Tally {
  // The cells must come in the order of their first rows.
  void add(uint64_t rows, uint64_t first_place) {
    place = count == 0 ? first_place : place;
    count += rows;
  }

  uint64_t count = 0;
  uint64_t place = 0;
};

class Remarks {
public:
  Tally& operator[](Remark remark) { return tallies_[static_cast<size_t>(remark)]; }
  // The digits of a figure that a real rounds.
  void add_rounded(const std::string& digits);

  // Sets the warnings, and what is known of odd and rounded cells. Lines are places still.
  void describe(const Typing& typing, ColumnInfo& column) const;

private:
  std::array<Tally, remark_count> tallies_{};
  std::vector<std::string> rounded_range_;
};

// Whether a cell with this remark is not of its column's type.
constexpr bool is_odd(Remark remark) {
  return remark == Remark::odd_cell || remark == Remark::error_cell ||
         remark == Remark::doubtful_order;
}

} // namespace assay::tables
