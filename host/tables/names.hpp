// A table's column names, and which of them are masked.
#pragma once

#include "tables/open_file.hpp"

namespace assay::tables {

// Throws Error if a caller's reading options would take a masked column from under its name.
std::vector<ColumnName> name_columns(const JobContext& context, OpenFile& file, uint32_t table);

// The names that more than one column has.
std::vector<std::string> repeated_names(const std::vector<std::string>& written);

} // namespace assay::tables
