#include "csv/row_sorter.hpp"

namespace assay::csv {

RowSorter::RowSorter(const sdk::Call& call, const Layout& layout, size_t begin)
    : bytes_(call.bytes().substr(0, layout.data_end)), layout_(layout), rules_(layout.table),
      maker_(bytes_, layout.dialect) {
  for (size_t column = 0; column < layout.width(); ++column) {
    last_named_ = layout.table.names[column].empty() ? last_named_ : column;
  }
  if (const auto above = previous_line(bytes_, layout.data_begin, begin)) {
    maker_.tokenizer.read(*above, record_);
    follows_blank_ = record_.is_blank() && !record_.is_comment;
  }
}

bool RowSorter::starts_table(size_t offset) {
  maker_.forget();
  std::vector<grid::Row> run;
  for (; run.size() < grid::run_rows && offset < bytes_.size(); offset = record_.next) {
    maker_.tokenizer.read(offset, record_);
    grid::Row row = maker_.row_of(record_);
    if (!keep_to_range(layout_.options, row)) {
      break;
    }
    run.push_back(std::move(row));
  }
  return layout_.table.note_other_table(run, notes());
}

bool RowSorter::is_odd_data(size_t offset) {
  maker_.forget();
  maker_.tokenizer.read(offset, record_);
  grid::Row row = maker_.row_of(record_);
  keep_to_range(layout_.options, row);
  // In a row with too many fields, no cell is known to be in its column.
  const bool is_left_out = record_.width > layout_.fields ||
                           (record_.width < layout_.fields && layout_.options.whole_rows);
  return (!is_left_out || layout_.table.is_comment(row)) && rules_.is_data(row);
}

} // namespace assay::csv
