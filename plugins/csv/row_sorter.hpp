#pragma once

#include "common/totals_row.hpp"
#include "common/utf8.hpp"
#include "csv/cells.hpp"
#include "csv/rows.hpp"

#include <algorithm>

namespace assay::csv {

// Tells a table's data from its units, repeated headers and totals, and counts those.
class RowSorter {
public:
  RowSorter(const sdk::Call& call, const Layout& layout, RowWalker& walker)
      : bytes_(call.bytes()), layout_(layout), options_(call), walker_(walker),
        header_can_repeat_(layout.header_line > 0 && !layout.header_looks_like_data &&
                           std::count(layout.names.begin(), layout.names.end(), "") + 1 <
                               std::ssize(layout.names)) {}

  const OddRows& odd() const { return odd_; }

  // Only a contract takes a blank row for data, and only one that is as wide as the table.
  template <typename Row> bool is_blank_data(const Row& row) {
    const bool may_be_record = row.width == layout_.width() && row.begin < layout_.text_end;
    if (may_be_record && options_.as_written) {
      return true;
    }
    odd_.blank.add(row.begin);
    if (may_be_record) {
      odd_.without_values.add(row.begin);
    }
    return false;
  }

  template <typename Row> [[gnu::always_inline]] bool is_data(const Row& row) {
    // In a row with too many fields, no cell is known to be in its column.
    if (row.width > layout_.width() || (row.width < layout_.width() && options_.whole_rows)) {
      return false;
    }
    if (row.begin == layout_.units_row) {
      odd_.units.add(row.begin);
      return false;
    }
    if (header_can_repeat_ && may_repeat_header(row) && repeats_header(row)) {
      odd_.repeated_headers.add(row.begin);
      return false;
    }
    if (row.begin == layout_.closing_total || (may_be_total(row) && is_total(row))) {
      odd_.totals.add(row.begin);
      return options_.totals != Totals::skip;
    }
    return true;
  }

private:
  // For text that is used before the next cell is read.
  static std::string_view without_copy(std::string_view text) { return text; }

  // By the last name: files that were joined may have a byte order mark before the first.
  template <typename Row> [[gnu::always_inline]] bool may_repeat_header(const Row& row) const {
    if (row.width < layout_.width() || layout_.names.back().empty()) {
      return true;
    }
    const Cell cell = row.cell(row.width - 1);
    return cell.quoted || bytes_.data()[cell.begin] == layout_.names.back()[0];
  }

  template <typename Row> [[gnu::noinline]] bool repeats_header(Row row) {
    for (size_t column = layout_.width(); column-- > 0;) {
      const std::string& name = layout_.names[column];
      const Cell cell = column < row.width ? row.cell(column) : Cell{0, 0, false};
      std::string_view text = trimmed(walker_.text(row, cell, without_copy));
      if (column == 0 && common::bom_size(text) > 0) {
        text.remove_prefix(common::bom_size(text));
        text = text.size() == name.size() + 2 && text.starts_with('"') ? text.substr(1, name.size())
                                                                       : text;
      }
      if (text != name) {
        return false;
      }
    }
    return true;
  }

  template <typename Row> [[gnu::always_inline]] bool may_be_total(const Row& row) const {
    const auto has_label = [&](size_t column) {
      const Cell cell = row.cell(column);
      const size_t begin = cell.begin + (cell.quoted ? 1 : 0);
      return common::may_start_with_total_label({bytes_.data() + begin, bytes_.size() - begin});
    };
    return row.width > 1 &&
           (has_label(0) || has_label(1) || (has_closing_total_ && may_be_subtotal(row)));
  }

  template <typename Row> [[gnu::always_inline]] bool may_be_subtotal(const Row& row) const {
    return common::may_end_with_total(row.cell(0).between_quotes(bytes_.data())) ||
           common::may_end_with_total(row.cell(1).between_quotes(bytes_.data()));
  }

  template <typename Row> [[gnu::noinline]] bool is_total(Row row) {
    candidate_.cells.clear();
    for (size_t column = 0; column < row.width; ++column) {
      candidate_.cells.push_back(row.cell(column).between_quotes(bytes_.data()));
    }
    return common::is_labelled_total(candidate_) ||
           (has_closing_total_ && common::is_subtotal(candidate_));
  }

  std::string_view bytes_;
  const Layout& layout_;
  Options options_;
  RowWalker& walker_;
  bool header_can_repeat_;
  bool has_closing_total_ = layout_.closing_total != SIZE_MAX;
  OddRows odd_;
  common::LeadingRow candidate_;
};

} // namespace assay::csv
