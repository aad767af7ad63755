// Shows a file's records to the grid's rules, which tell its data from the rest.
#pragma once

#include "csv/rows.hpp"

#include <assay/grid/row_sorter.hpp>

namespace assay::csv {

// Sees the records of one range in order.
class RowSorter {
public:
  RowSorter(const sdk::Call& call, const Layout& layout, size_t begin);

  // True from the row on that starts another table.
  template <typename Row> bool has_met_another_table(const Row& row, bool is_blank) {
    if (follows_blank_ && !is_blank && !has_met_another_) {
      has_met_another_ = starts_table(row.begin);
    }
    follows_blank_ = is_blank;
    return has_met_another_;
  }

  // Only a contract takes a blank row for data, and only one that is as wide as the table.
  template <typename Row> bool is_blank_data(const Row& row) {
    const bool may_be_record = row.width == layout_.width() && row.begin < layout_.text_end;
    if (may_be_record && layout_.options.as_written) {
      return true;
    }
    ++blank_rows;
    notes().add(grid::Note::blank_row, {row.begin}, may_be_record ? 1 : 0);
    return false;
  }

  template <typename Row> [[gnu::always_inline]] bool is_data(const Row& row) {
    const auto text = [&](size_t column) { return row.cell(column).between_quotes(bytes_.data()); };
    const bool is_plain =
        row.width == layout_.width() &&
        !rules_.may_be_odd(row.begin, text(0), row.width > 1 ? text(1) : "", text(last_named_));
    return is_plain || is_odd_data(row.begin);
  }

  grid::Notes& notes() { return rules_.notes; }
  uint64_t blank_rows = 0;

private:
  bool starts_table(size_t offset);
  bool is_odd_data(size_t offset);

  std::string_view bytes_;
  const Layout& layout_;
  grid::RowSorter rules_;
  size_t last_named_ = 0;
  RowMaker maker_;
  Record record_;
  bool follows_blank_ = false;
  bool has_met_another_ = false;
};

} // namespace assay::csv
