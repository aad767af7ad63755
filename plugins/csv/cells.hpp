// Turns a surveyed table's records into batches of the columns asked for.
#pragma once

#include "csv/survey.hpp"

#include <assay/source.hpp>

namespace assay::csv {

// Rows of one kind.
struct Tally {
  uint64_t count = 0;
  size_t first = SIZE_MAX;

  void add(size_t offset, uint64_t rows = 1) {
    count += rows;
    first = offset < first ? offset : first;
  }
};

// What the receipt must say besides the survey's faults.
struct OddRows {
  Tally blank;
  Tally without_values; // blank, but as wide as the table: they might be rows of NULLs
  Tally repeated_headers;
  Tally units;
  Tally totals;
  Tally doubted_tables;
  Tally second_tables; // no rows are delivered from the first on, if they come in order
};

void report_odd_rows(const sdk::Call& call, const OddRows& odd, Totals totals);

OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink);

} // namespace assay::csv
