#include "totals.hpp"

#include <assay/grid/row_sorter.hpp>

namespace assay::grid {

RowSorter::RowSorter(const Layout& layout)
    : layout_(layout), subheader_(layout.subheader_), closing_total_(layout.closing_total_) {
  for (const std::string_view label : total_labels) {
    label_starts_.set(start_hash(label));
  }
  if (!layout.header_cells_.empty()) {
    const std::string_view name = layout.header_cells_.back();
    last_name_ = name.substr(0, name.find_first_of("\"'\\"));
    is_cut_ = last_name_ != name;
  }
}

bool RowSorter::is_data(const Row& row) {
  const auto leave_out = [&](Note note) {
    notes.add(note, {row.place});
    return false;
  };
  if (row.place == subheader_) {
    return leave_out(layout_.subheader_note_);
  }
  if (layout_.is_comment(row)) {
    return leave_out(Note::comment);
  }
  if (layout_.repeats_header(row)) {
    return leave_out(Note::repeated_header);
  }
  const Totals totals = layout_.options_.totals;
  if (totals != Totals::keep &&
      (row.sums_above || row.place == closing_total_ || is_labelled_total(row) ||
       (closing_total_ != Layout::nowhere && is_subtotal(row)))) {
    notes.add(totals == Totals::skip ? Note::total_skipped : Note::total_kept, {row.place});
    return totals != Totals::skip;
  }
  return true;
}

} // namespace assay::grid
