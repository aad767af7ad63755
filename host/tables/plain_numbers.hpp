// A column that is gathered as one whole number for each row, with no dictionary. It only accepts:
// each number stands for exactly one cell, so the column can be interned after all at any time.
#pragma once

#include "tables/cell.hpp"
#include "tables/workspace.hpp"

#include <assay/column_view.hpp>

namespace assay::tables {

// A number is a figure's digits at `scale()`, a date's days, a timestamp's ticks or a double's
// bits. For one thread at a time.
class PlainNumbers {
public:
  static constexpr int64_t null = INT64_MIN;
  // How many numbers to take or give at a time.
  static constexpr size_t chunk_size = 512;

  // Whether a typed source's values can be held.
  static bool takes(const sdk::DataType& type);

  PlainNumbers(Workspace& workspace, const std::optional<sdk::DataType>& stored_type);

  // Both set the rows from `first` on. After false, the object is good only for `read` and `cell`.
  bool add(size_t first, std::span<const assay_cell> cells);
  bool add(size_t first, const sdk::ColumnView& column, size_t rows);

  size_t size() const { return bytes_.size() / width_; }
  size_t byte_count() const { return bytes_.size(); }
  void read(size_t first, std::span<int64_t> numbers) const;
  // Calls `use(first, numbers)` for all rows in turn, until it returns false.
  void for_each_chunk(const std::function<bool(size_t, std::span<int64_t>)>& use) const;
  // The cell that the source gave. It may point into `spelling`.
  assay_cell cell(int64_t number, std::string& spelling) const;

  uint64_t null_count() const { return null_count_; }
  uint32_t scale() const;
  bool holds_doubles() const { return type_ && type_->kind == sdk::DataType::Kind::real; }
  // Whether some text is as 1.234, which may have a thousands mark.
  bool has_three_decimals() const { return kind_ == ASSAY_CELL_UNTYPED && (decimals_ & 8U) != 0; }
  // The least, the greatest, and one with the most decimals. Empty if all rows are NULL.
  std::vector<int64_t> extremes() const;

private:
  bool add_chunk(size_t first, std::span<const assay_cell> cells);
  void store(size_t first, std::span<const int64_t> numbers);
  void rewrite(size_t width, int64_t factor);

  Workspace* workspace_;
  std::optional<sdk::DataType> type_;
  Buffer<char> bytes_;
  size_t width_ = 1;
  int64_t least_ = INT64_MAX;
  int64_t greatest_ = null;
  uint64_t null_count_ = 0;
  // Of texts. The masks have a bit for each count of decimals that some text has, and that some
  // text which ends in a zero has.
  uint32_t kind_ = ASSAY_CELL_NULL;
  uint32_t decimals_ = 0;
  uint32_t padded_decimals_ = 0;
};

// As Column::with_numbers has them, in `width` bytes each.
void narrow_numbers(std::span<const int64_t> numbers, size_t width, char* out);

} // namespace assay::tables
