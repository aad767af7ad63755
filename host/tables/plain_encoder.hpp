// The second half of a load, for a column that was gathered as numbers.
#pragma once

#include "tables/encoder.hpp"

namespace assay::tables {

// Fills a table of one column with the cells that decide the type of all these numbers.
void gather_extremes(const PlainNumbers& numbers, Gatherer& extremes);

// `column` describes the extremes, and is made to describe all rows. False, with nothing written,
// if only a look at each cell can tell how it is read.
bool write_plain(const JobContext& context, const Gatherer& table, const PlainNumbers& numbers,
                 const TypingOptions& options, BlockWriter& block, ColumnInfo& column);

} // namespace assay::tables
