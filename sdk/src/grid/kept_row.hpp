// A sheet's rows as text, for the rules that tell headers and totals from data.
#pragma once

#include <assay/grid/layout.hpp>
#include <assay/grid/number_format.hpp>

namespace assay::grid {

// It outlives its block. Only cells with more than white space are listed.
struct KeptRow {
  KeptRow(const SheetRow& from, Cells all, Epoch epoch);

  std::string_view text_at(uint32_t column) const;

  SheetRow row;
  std::vector<std::pair<uint32_t, std::string>> cells; // by rising column
};

// The rows side by side in these columns, or else in all that they fill. It borrows their text.
std::vector<Row> side_by_side(std::span<const KeptRow> rows,
                              std::span<const uint32_t> columns = {});

// Those of a row's cells that the options leave.
Cells within(const Options& options, Cells cells);
bool is_named_comment(const Options& options, Cells cells);

} // namespace assay::grid
