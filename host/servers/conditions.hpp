#pragma once

#include "policy/mask.hpp"
#include "tables/outline.hpp"

namespace assay::servers {

// " WHERE ..." with the hints that a server can test, or nothing. It passes every row whose masked
// values pass the hints, and says nothing about a hidden value.
std::string where_clause(const std::vector<tables::Hint>& hints,
                         const std::vector<tables::ColumnName>& columns, const Mask& mask);

} // namespace assay::servers
