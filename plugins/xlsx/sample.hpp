// Rows as text, for the rules that tell headers and totals from data.
#pragma once

#include "common/header_row.hpp"
#include "xlsx/cells.hpp"
#include "xlsx/numbers.hpp"

namespace assay::xlsx {

// Only cells with more than white space are listed.
struct SampleRow {
  std::string_view text_at(uint32_t column) const;

  uint32_t number;
  std::vector<std::pair<uint32_t, std::string>> cells; // by rising column
};

SampleRow sample_of(const Row& row, std::span<const Cell> cells, Epoch epoch);

// The rows side by side, in these columns or else in all that they fill. It borrows their text.
std::vector<common::LeadingRow> as_grid(std::span<const SampleRow> rows,
                                        std::vector<uint32_t> columns = {});

} // namespace assay::xlsx
