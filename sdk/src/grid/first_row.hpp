// Whether a table has no header at all, so that taking one would lose a row.
#pragma once

#include <assay/grid/layout.hpp>

namespace assay::grid {

// Whether the first of these rows is like those below it: it has figures, or words that recur in
// their columns, or codes of their shape.
bool looks_like_first_data_row(Rows rows);

} // namespace assay::grid
