// Turns a sheet's XML into blocks of cells. Its <dimension> is ignored, as writers get it wrong.
#pragma once

#include "xlsx/workbook.hpp"

namespace assay::xlsx {

// `part` is null if the package lacks it. Nothing is returned after a finding.
std::optional<grid::SheetFacts> read_cells(const Workbook& workbook, const Package& package,
                                           const Part* part, std::string_view name,
                                           const grid::TakeBlock& take);

} // namespace assay::xlsx
