#include "csv/row_maker.hpp"

#include "common/utf8.hpp"

#include <algorithm>

namespace assay::csv {

grid::Row RowMaker::row_of(const Record& record) {
  grid::Row row{.place = record.begin};
  row.cells.reserve(record.cells.size());
  for (const Cell& cell : record.cells) {
    std::string_view text = tokenizer.text(cell, scratch_);
    if (text.data() == scratch_.data()) {
      has_met_escapes = true;
      text = unescaped_.keep(text);
    }
    row.cells.push_back(without_formula(cell.quoted ? trimmed(text) : text));
  }
  // Files that were joined may have a byte order mark before each header.
  if (std::string_view& first = row.cells[0]; common::bom_size(first) > 0) {
    first.remove_prefix(common::bom_size(first));
    if (first.size() > 1 && first.starts_with('"') && first.ends_with('"')) {
      first = first.substr(1, first.size() - 2);
    }
  }
  return row;
}

bool keep_to_range(const grid::Options& options, grid::Row& row) {
  auto& cells = row.cells;
  cells.resize(std::min<size_t>(cells.size(), options.last_column));
  cells.erase(cells.begin(),
              cells.begin() + std::min<ptrdiff_t>(std::ssize(cells), options.first_column - 1));
  return !std::ranges::all_of(cells, &std::string_view::empty);
}

} // namespace assay::csv
