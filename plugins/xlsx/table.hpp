// The table on a sheet. Its width and its merged cells are known only at the sheet's end, so all of
// it is parsed before the first row is delivered.
#pragma once

#include "xlsx/header.hpp"
#include "xlsx/sheet.hpp"

namespace assay::xlsx {

struct Table {
  SheetFacts facts;
  Header header;
  std::vector<uint32_t> columns; // the sheet's that have a name or a value
  std::vector<std::string> names;
  std::string labels;                                         // as `common::labels_of` gives them
  std::vector<std::pair<uint32_t, std::string>> header_cells; // of the header's last row
  uint32_t last_row = 0;                                      // below it are only notes
  uint32_t closing_total = 0; // the last row, if it looks like a total
  uint32_t second_table = 0;  // the row where another seems to start
  uint32_t table_beside = 0;  // and the column
  // All the rows, unless they did not fit.
  std::optional<std::vector<Block>> blocks;
};

// Takes the memory for the blocks from `budget`. Nothing is returned after a finding.
std::optional<Table> survey_table(const Workbook& workbook, const Sheet& sheet, uint64_t& budget);

} // namespace assay::xlsx
