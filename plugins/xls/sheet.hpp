// Turns a sheet's records into blocks of cells. Both functions throw Damage.
#pragma once

#include "xls/workbook.hpp"

namespace assay::xls {

grid::SheetFacts read_cells(const Workbook& workbook, Records records, const grid::TakeBlock& take);

// From the current record, which describes one.
grid::NamedTable read_named_table(Records& records, const Decoder& decoder, size_t sheet);

} // namespace assay::xls
