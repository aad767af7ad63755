// The receipt: how each table behind an answer was read.
#pragma once

#include "base/json.hpp"

namespace assay::tables {

// One line for each warning of a `reading` list, such as
// "orders, column `price`, line 7: ... (3 times); set ...".
std::vector<std::string> warning_lines(const Json& reading);

// Drops the last warnings, and counts them in `warnings_left_out`, until the list takes at most
// `bytes` or only one warning of each code is left.
void fit_receipts(Json& reading, size_t bytes);

} // namespace assay::tables
