// Turns a sheet's XML into blocks of cells. Its <dimension> is ignored, as writers get it wrong.
#pragma once

#include "xlsx/notes.hpp"
#include "xlsx/workbook.hpp"

namespace assay::xlsx {

struct SheetFacts {
  // Whether each Kind::formula_zero is really a formula with no value.
  bool zeros_are_placeholders = false;
  Notes notes;
  std::vector<Area> merges;
};

// `take` gets the blocks in order, but not on one thread. Nothing is returned after a finding.
std::optional<SheetFacts> read_sheet(const Workbook& workbook, const Sheet& sheet,
                                     const std::function<void(Block&&)>& take);

} // namespace assay::xlsx
