// Columns of a database that only their rows show to be masked.
#pragma once

#include "sql/sqlite/database.hpp"

namespace assay::sql {

using MaskedByRows = std::map<size_t, Mark::Extent>; // by the column's index

// Of a table's first rows.
std::vector<detect::ColumnSample> sample_columns(const Mask& mask, Connection& connection,
                                                 const Relation& relation,
                                                 const std::string& qualified_name);

// Those whose texts hold something masked, and values beside a masked name. It reads every row.
MaskedByRows find_masked_by_rows(const Mask& mask, Connection& connection, const Relation& relation,
                                 const std::string& qualified_name);

} // namespace assay::sql
