#include "xlsx/sample.hpp"

#include "common/utf8.hpp"
#include "xlsx/values.hpp"

#include <algorithm>

namespace assay::xlsx {

std::string_view SampleRow::text_at(uint32_t column) const {
  const auto cell = std::partition_point(cells.begin(), cells.end(),
                                         [&](const auto& known) { return known.first < column; });
  return cell != cells.end() && cell->first == column ? cell->second : std::string_view();
}

SampleRow sample_of(const Row& row, std::span<const Cell> cells, Epoch epoch) {
  // Many cells can share one long text, and each sampled cell has a copy.
  constexpr size_t longest_text = 4096;
  SampleRow sampled{row.number, {}};
  Spelling spelling;
  for (const Cell& cell : cells) {
    // A formula with no value still shows that its row holds data.
    const std::string_view text =
        cell.kind == Kind::unstored ? "0" : trimmed(value_of(cell, epoch, spelling).text);
    if (!text.empty()) {
      sampled.cells.emplace_back(
          cell.column,
          text.substr(0, common::character_boundary(text, std::min(text.size(), longest_text))));
    }
  }
  return sampled;
}

std::vector<common::LeadingRow> as_grid(std::span<const SampleRow> rows,
                                        std::vector<uint32_t> columns) {
  if (columns.empty()) {
    for (const SampleRow& row : rows) {
      for (const auto& cell : row.cells) {
        columns.push_back(cell.first);
      }
    }
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  }
  std::vector<common::LeadingRow> grid;
  for (const SampleRow& row : rows) {
    grid.push_back({{}, !grid.empty() && row.number > rows[grid.size() - 1].number + 1});
    for (const uint32_t column : columns) {
      grid.back().cells.push_back(row.text_at(column));
    }
  }
  return grid;
}

} // namespace assay::xlsx
