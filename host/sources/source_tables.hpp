// The tables of a source, each under its own options. Host side.
#pragma once

#include "sources/source.hpp"
#include "tables/cache.hpp"

#include <functional>

namespace assay {

struct SourceTable {
  tables::TableOutline outline;
  tables::TableRequest request; // for all of it
  bool is_part = false;         // of another, as Excel's named tables are
  bool is_only = false;         // but for such parts, so that the source's own name means it
};

// The source for a caller that names this table: `*`, or a sheet to take from each of several
// files, says how to make its one table.
Source for_table(Source source, const std::string& table);

// Is shown a server's table before it has its columns.
using TableFilter = std::function<bool(const SourceTable&)>;

// A server's tables that are not `wanted` have only their name and kind. Throws Error if the source
// cannot be read, or lacks the table that it names.
std::vector<SourceTable> tables_of(Host& host, Control& control, const Source& source,
                                   const TableFilter& wanted = {});

// The place of the table that a caller means by `name`: the only one, if that is empty or names the
// source. Throws Error with the names to choose from.
size_t find_table(const Source& source, const std::vector<SourceTable>& tables,
                  const std::string& name);

} // namespace assay
