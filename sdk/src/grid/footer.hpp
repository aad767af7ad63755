// Notes below a table, such as "Source: census".
#pragma once

#include <assay/grid/layout.hpp>

namespace assay::grid {

// The last of the rows in `tail` that are notes. `data` are the table's first rows.
Rows find_footer(Rows data, Rows tail, size_t width);

} // namespace assay::grid
