// Choosing types for numbers with which a statement loses no digit.
#pragma once

#include "sql/duckdb/column_types.hpp"
#include "sql/duckdb/plan.hpp"

namespace assay::sql::duckdb {

// `numbers`, or other types if with these the plan would round a value or swallow an overflow.
NumberTypes number_types_for(const Plan& plan, NumberTypes numbers);
// Whether narrower types could make it fail on some row.
bool may_overflow(const Plan& plan);

} // namespace assay::sql::duckdb
