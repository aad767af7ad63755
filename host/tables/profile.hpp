// The one profiler. A profile is {table row_count columns reading}. Each column has `name`, `type`,
// `masked`, `null_count`, `null_pct`, `distinct`, `min`, `max`, `mean` and `top_values`, and where
// they apply `odd_count`, `quantiles` and `histogram`. With `aggregates_only`, what follows
// `distinct` gives way to `type_counts`, `numeric_min` and `numeric_max`.
#pragma once

#include "tables/cache.hpp"
#include "tables/value.hpp"

#include <functional>
#include <span>

namespace assay {
class JobContext;
}

namespace assay::tables {

// Host side.
Json profile(Host& host, Control& control, const LoadedTable& table, bool aggregates_only = false);

// Worker side, for rows that are typed and masked already. Returns {row_count columns}. The job's
// `files` are up to two scratch files.
using RowSink = std::function<void(std::span<const Value>)>;
Json profile_rows(const JobContext& context, const std::vector<os::Descriptor>& files,
                  const std::vector<ColumnName>& columns,
                  const std::function<void(const RowSink&)>& scan);
// As that, but returns the body and files that a Table is made from.
Message load_rows(const JobContext& context, const std::vector<os::Descriptor>& files,
                  const std::vector<ColumnName>& columns,
                  const std::function<void(const RowSink&)>& scan);

} // namespace assay::tables
