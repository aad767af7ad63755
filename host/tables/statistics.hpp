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

// One of a profile's `columns`. `layout` is what the column was made from.
Json column_statistics(const Column& column, const Json& layout, Workspace& workspace,
                       const StatisticsOptions& options);

} // namespace assay::tables
