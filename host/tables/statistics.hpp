// The statistics of one loaded column. Worker side.
#pragma once

#include "tables/distribution.hpp"
#include "tables/table.hpp"

#include <array>

namespace assay::tables {

struct StatisticsOptions {
  bool aggregates_only = false;
  // For clients, whose JSON parsers would round them.
  bool quotes_large_integers = false;
  std::function<void()> show_life; // called now and then
};

// One of a profile's `columns`.
Json column_statistics(const Column& column, Workspace& workspace,
                       const StatisticsOptions& options);

// The parts of that, for figures that were worked out elsewhere.
constexpr size_t top_count = 5;
// From `name` to `distinct`.
Json column_counts(const ColumnInfo& column, uint64_t rows);
Json shown_value(const Value& value, ColumnType type, bool quotes_large_integers);
// `histogram` and `quantiles`. If `is_dated`, the numbers are serial numbers of days.
Json shape_of(const std::optional<Distribution::Histogram>& histogram,
              const std::array<double, 3>& quartiles, bool is_dated);

} // namespace assay::tables
