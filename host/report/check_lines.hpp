#pragma once

#include "base/json.hpp"

namespace assay::report {

// A line for each thing that a file's contract demands, kept or not: {outcome text examples table
// rule rows? failing_rows?}. `examples` number the contract's findings, from `first_finding`.
// Unless the file `is_sound`, no check has seen all of it.
Json::Array check_lines(const Json& contract, size_t first_finding, bool is_sound);

} // namespace assay::report
