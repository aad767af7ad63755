// Drafting the Table Schema of one table. Worker side.
#pragma once

#include "contracts/key_set.hpp"
#include "contracts/table_file.hpp"

namespace assay::contracts {

// A table that may be in several files, all with the same columns.
struct TableParts {
  std::vector<std::string> paths;
  uint32_t table = 0; // within each
  Json reading;
};

// A schema that the table keeps. Of a masked column it has only the name. Throws Error.
Json draft_table(const JobContext& context, const TableParts& parts);

// The values of a column, read as its field's `descriptor` says.
void add_column_keys(const JobContext& context, const TableParts& parts, uint32_t column,
                     const Json& descriptor, KeySet& keys);
bool has_repeats(const KeySet& keys);

} // namespace assay::contracts
