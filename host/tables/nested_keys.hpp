// The keys within a column of JSON objects, as columns of their own. Worker side.
#pragma once

#include "tables/statistics.hpp"

namespace assay {
class JobContext;
}

namespace assay::tables {

// Adds `keys` to the column's statistics: those of each key, named by its dotted path. They come
// from the cells as they are shown, so they tell nothing that is masked. `keys_sampled_rows` and
// `keys_left_out` say where they stop short.
void add_nested_keys(const JobContext& context, const Column& column, Workspace& workspace,
                     const StatisticsOptions& options, Json& statistics);

} // namespace assay::tables
