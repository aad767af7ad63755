// The profile of a server's table. Host side.
#pragma once

#include "pushdown/link.hpp"

namespace assay::pushdown {

// As `tables::profile`. A column may have `approximate`, which names those of its figures that are.
Json profile(Connection& connection, uint32_t table);

} // namespace assay::pushdown
