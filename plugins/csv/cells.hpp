// Turns a surveyed table's records into batches of the columns asked for.
#pragma once

#include "csv/survey.hpp"

#include <assay/source.hpp>

namespace assay::csv {

// What the receipt must say besides the survey's faults.
struct OddRows {
  grid::Notes notes;
  uint64_t blank = 0;
  bool is_cut_short = false; // by the row limit
};

// If rows come in order, none are delivered from a second table on, and few after `row_limit`.
OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink,
                   uint64_t row_limit = UINT64_MAX);

} // namespace assay::csv
