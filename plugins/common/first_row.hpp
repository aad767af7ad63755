// Whether a table has no header at all, so that taking one would lose a row.
#pragma once

#include "common/header_row.hpp"

namespace assay::common {

// Whether the first of these rows is like those below it: it has figures, or words that recur in
// their columns, or codes of their shape.
bool looks_like_first_data_row(std::span<const LeadingRow> rows);

} // namespace assay::common
