// Checks the columns, cells and keys of one table. Worker side.
#pragma once

#include "contracts/contract.hpp"
#include "contracts/row_violations.hpp"

namespace assay::contracts {

// A report, with `facts`: {table rows failing_rows tests}. Throws Error if there can be no verdict.
Json check_table(const JobContext& context, const Binding& binding, TableFile& file,
                 const Subject& subject, const Presenter& present, RowLog* log = nullptr);

Finding missing_table(const std::string& wanted, const std::vector<std::string>& names);
Json report_of_table(const std::vector<Placed>& placed, Json facts, const Input* input,
                     const Presenter& present);

} // namespace assay::contracts
