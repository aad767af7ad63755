// The statistics of one loaded column. Worker side.
#pragma once

#include "tables/table.hpp"
#include "tables/workspace.hpp"

#include <functional>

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

} // namespace assay::tables
