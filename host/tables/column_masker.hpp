// Applies a column's mask to its distinct cells as they are loaded.
#pragma once

#include "masks/cell_masker.hpp"
#include "tables/column_info.hpp"

#include <assay/source.h>

#include <functional>

namespace assay::tables {

// Figures alone are no span, unless there are as many as a card has.
bool may_hold_spans(const assay_cell& cell);

// The cells are given to `look_at` and then, in the same order, to `hide`. Most hold nothing
// personal, and are scanned only by the first, on every core.
class ColumnMasker {
public:
  // A database hides its values itself.
  ColumnMasker(const Mask& mask, const ColumnMask& column, bool is_hidden_already);

  // Whether the cells have to be looked at.
  bool scans() const { return column_.extent == ColumnMask::Extent::spans && !is_hidden_already_; }
  bool hides_part_of(std::string_view text) { return scans() && masker_.hide(text, hidden_); }
  // Several threads call `cell_at(index, spelling)`, whose cell may point into `spelling`.
  void look_at(size_t count, const std::function<assay_cell(size_t, std::string&)>& cell_at);
  // Whether two cells may become one value.
  bool may_merge() const { return has_found_ || column_.is_whole(); }
  // `value` is what the cell was read as, and may then point into this. `rows` have that cell.
  void hide(const assay_cell& cell, uint64_t rows, Value& value);

  void describe(ColumnInfo& info) const;

private:
  static constexpr size_t group_size = 256;

  const Mask& mask_;
  const ColumnMask& column_;
  bool is_hidden_already_;
  CellMasker masker_;
  bool has_found_ = false;
  // For each group of cells, how many come before the first that has something to hide.
  std::vector<uint16_t> clean_counts_;
  size_t next_index_ = 0;
  uint64_t span_count_ = 0;
  std::string hidden_;
};

} // namespace assay::tables
