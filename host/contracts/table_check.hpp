// Checks one table against a Table Schema. Worker side.
#pragma once

#include "contracts/binding.hpp"
#include "contracts/table_schema.hpp"

namespace assay::contracts {

// A report, with `facts`: {table rows failing_rows}. Throws Error if there can be no verdict.
Json check_table(const JobContext& context, const Binding& binding, const TableSchema& schema,
                 const Presenter& present);

} // namespace assay::contracts
