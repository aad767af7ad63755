// Rows that belong to a header without being it: names of groups above it, and units below it.
#pragma once

#include "common/header_row.hpp"

#include <string>

namespace assay::common {

// A name for each cell of the second row, such as "Q1 plan", if it has gaps or repeats that the
// first settles. Otherwise nothing. A group runs to the next, as merged cells do when saved as
// text.
std::vector<std::string> join_levels(std::span<const LeadingRow> rows);

// Whether the first of these rows, which follow a header, holds only units or a rule of dashes.
bool starts_with_units(std::span<const LeadingRow> rows);

} // namespace assay::common
