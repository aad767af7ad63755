// Several tables as one: the files of a folder or pattern, or the sheets of a workbook.
#pragma once

#include "tables/provider.hpp"

namespace assay::tables {

// Its columns are those of all members, matched by name, and then `_file` and `_sheet`.
std::unique_ptr<Provider> open_stack(const JobContext& context, const TableFile& file);

} // namespace assay::tables
