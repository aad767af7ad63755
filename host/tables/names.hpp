// A table's column names.
#pragma once

#include "tables/outline.hpp"

namespace assay::tables {

// With the plan's names, made unique.
std::vector<ColumnName> name_columns(const std::vector<ColumnMask>& plan);

// The names that more than one column has.
std::vector<std::string> repeated_names(const std::vector<std::string>& written);

} // namespace assay::tables
