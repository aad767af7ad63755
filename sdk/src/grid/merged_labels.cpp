#include "merged_labels.hpp"

#include <algorithm>

namespace assay::grid {
namespace {

bool is_label(Kind kind) {
  return kind == Kind::text || kind == Kind::boolean || kind == Kind::iso_moment ||
         kind == Kind::date || kind == Kind::time || kind == Kind::date_and_time;
}

} // namespace

void MergedLabels::add(const Area& merge) {
  if (merge.last.row > merge.first.row) {
    columns_[merge.first.column][merge.first.row] = {merge.last.row};
  }
}

void MergedLabels::collect(const Block& block, const SharedStrings& strings) {
  const auto is_in_block = [&](std::string_view text) {
    return std::less_equal()(block.texts.data(), text.data()) &&
           std::less()(text.data(), block.texts.data() + block.texts.size());
  };
  block.for_each_row(strings, [&](const SheetRow& row, Cells cells) {
    for (Cell cell : cells) {
      const auto column = columns_.find(cell.column);
      if (column == columns_.end() || !is_label(cell.kind)) {
        continue;
      }
      if (const auto label = column->second.find(row.number); label != column->second.end()) {
        cell.text = is_in_block(cell.text) ? texts_.keep(cell.text) : cell.text;
        label->second.cell = cell;
      }
    }
  });
}

std::vector<Cell> MergedLabels::filled(uint32_t row, Cells cells) const {
  std::vector<Cell> all(cells.begin(), cells.end());
  for (const auto& [column, labels] : columns_) {
    const auto below = labels.lower_bound(row);
    if (below == labels.begin()) {
      continue;
    }
    const Label& label = std::prev(below)->second;
    if (label.cell && row <= label.last_row &&
        !std::ranges::binary_search(cells, column, {}, &Cell::column)) {
      all.push_back(*label.cell);
    }
  }
  return all;
}

} // namespace assay::grid
