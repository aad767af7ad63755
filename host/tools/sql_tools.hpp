#pragma once

#include "sql/query.hpp"
#include "tools/tool.hpp"

namespace assay {

// What run_query's arguments ask, within the policy's time for a statement.
sql::Query query_of(const Call& call);

} // namespace assay
