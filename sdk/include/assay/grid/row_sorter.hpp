// Tells a table's data from the units, comments, repeated headers and totals among it.
#pragma once

#include <assay/grid/layout.hpp>

#include <bitset>

namespace assay::grid {

// One for each thread. It sees the rows between the header and the footer, in any order.
class RowSorter {
public:
  explicit RowSorter(const Layout& layout);

  // Cheap enough for every row, from the text of two cells at its start and of the one under the
  // header's last name. Unless it says true, the row is data and need not be built.
  [[gnu::always_inline]] bool may_be_odd(uint64_t place, std::string_view first,
                                         std::string_view second, std::string_view last) const {
    return may_be_label(first) || may_be_label(second) ||
           (last.starts_with(last_name_) && (last.size() == last_name_.size() || is_cut_)) ||
           place == subheader_ || place == closing_total_;
  }

  // Notes a row that is no plain data.
  bool is_data(const Row& row);

  Notes notes;

private:
  // Of the first three bytes, whatever their letter case.
  static size_t start_hash(std::string_view text) {
    return (text[0] & 31U) << 10U | (text[1] & 31U) << 5U | (text[2] & 31U);
  }

  // As "Total", "North Total" or "# note".
  [[gnu::always_inline]] bool may_be_label(std::string_view text) const {
    return text.starts_with('#') ||
           (text.size() > 2 && (label_starts_[start_hash(text)] ||
                                (closing_total_ != Layout::nowhere &&
                                 (text.ends_with("otal") || text.ends_with("OTAL")))));
  }

  const Layout& layout_;
  uint64_t subheader_;
  uint64_t closing_total_;
  std::bitset<size_t{1} << 15U> label_starts_;
  std::string_view last_name_ = "\xFF"; // which no text starts with
  bool is_cut_ = false;                 // before a quote, which a format may escape
};

} // namespace assay::grid
