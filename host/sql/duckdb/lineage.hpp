#pragma once

#include "sql/duckdb/plan.hpp"
#include "sql/duckdb/scope.hpp"

namespace assay::sql::duckdb {

// For a rule, which is given real values: which of its `width` result columns may be made from a
// personal one. A count is not. Where the plan is missing or not understood, all may be.
std::vector<bool> personal_results(const Plan* plan, const Scope& scope, size_t width);

} // namespace assay::sql::duckdb
