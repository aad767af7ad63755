#include "kept_row.hpp"

#include "cell_values.hpp"

#include <assay/values/ascii.hpp>

#include <algorithm>

namespace assay::grid {

KeptRow::KeptRow(const SheetRow& from, Cells all, Epoch epoch) : row(from) {
  // Many cells can share one long text, and each kept cell has a copy.
  constexpr size_t longest_text = 4096;
  Spelling spelling;
  for (const Cell& cell : all) {
    // A formula with no value still shows that its row holds data.
    const std::string_view text =
        cell.kind == Kind::unstored ? "0" : values::trim(value_of(cell, epoch, spelling).text);
    size_t size = std::min(text.size(), longest_text);
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) {
      ++size;
    }
    if (size > 0) {
      cells.emplace_back(cell.column, text.substr(0, size));
    }
  }
}

std::string_view KeptRow::text_at(uint32_t column) const {
  const auto cell = std::partition_point(cells.begin(), cells.end(),
                                         [&](const auto& known) { return known.first < column; });
  return cell != cells.end() && cell->first == column ? cell->second : std::string_view();
}

std::vector<Row> side_by_side(std::span<const KeptRow> rows, std::span<const uint32_t> columns) {
  std::vector<uint32_t> used;
  if (columns.empty()) {
    for (const KeptRow& kept : rows) {
      for (const auto& cell : kept.cells) {
        used.push_back(cell.first);
      }
    }
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    columns = used;
  }
  std::vector<Row> dense;
  for (const KeptRow& kept : rows) {
    const uint32_t number = kept.row.number;
    Row row{.place = number,
            .number = number,
            .follows_blank = !dense.empty() && number > dense.back().number + 1,
            .sums_above = kept.row.sums_above};
    for (const uint32_t column : columns) {
      row.cells.push_back(kept.text_at(column));
    }
    dense.push_back(std::move(row));
  }
  return dense;
}

Cells within(const Options& options, Cells cells) {
  if (options.has_all_columns()) {
    return cells;
  }
  return {std::ranges::lower_bound(cells, options.first_column, {}, &Cell::column),
          std::ranges::upper_bound(cells, options.last_column, {}, &Cell::column)};
}

bool is_named_comment(const Options& options, Cells cells) {
  return options.comment && !options.comment->empty() && !cells.empty() &&
         cells[0].kind == Kind::text && cells[0].text.starts_with(*options.comment);
}

} // namespace assay::grid
