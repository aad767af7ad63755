#pragma once

#include <assay/repair.hpp>

namespace assay::csv {

// Minimal quoting, LF line ends and no byte order mark, for a valid file.
void normalize(const sdk::Call& call, sdk::EditWriter& edits);

} // namespace assay::csv
