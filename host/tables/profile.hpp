// The one profiler. A profile is {table row_count columns reading}. Each column has `name`, `type`,
// `masked`, `null_count`, `null_pct`, `distinct`, `min`, `max`, `mean` and `top_values`, and where
// they apply `declared_type`, `odd_count`, `quantiles` and `histogram`. With `aggregates_only`,
// what follows `distinct` gives way to `type_counts`, `numeric_min` and `numeric_max`.
#pragma once

#include "tables/cache.hpp"

namespace assay::tables {

Json profile(Host& host, Control& control, const LoadedTable& table, bool aggregates_only = false);

} // namespace assay::tables
