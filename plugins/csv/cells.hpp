// Turns a surveyed table's records into batches of the columns asked for.
#pragma once

#include "csv/survey.hpp"

#include <assay/source.hpp>

namespace assay::csv {

// What the receipt must say besides the survey's faults.
struct OddRows {
  grid::Notes notes;
  uint64_t blank = 0;
};

// No rows are delivered from a second table on, if they come in order.
OddRows scan_cells(const sdk::Call& call, const Layout& layout, const Survey& survey,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink);

} // namespace assay::csv
