// From a provider's cells to typed and masked columns in one block. Worker side.
#pragma once

#include "tables/cache.hpp"
#include "tables/provider.hpp"
#include "tables/workspace.hpp"

namespace assay::tables {

LoadedTable load_table(const JobContext& context, Provider& provider, const TableRequest& wanted,
                       const Scratch& scratch);

} // namespace assay::tables
