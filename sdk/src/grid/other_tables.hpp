// A second table, below or beside the first, whose cells would be taken for the first one's.
#pragma once

#include <assay/grid/layout.hpp>

#include <cstdint>

namespace assay::grid {

// A plain one is refused, unless the user has named the header. A possible one gets a warning.
enum class OtherTable : uint8_t { none, possible, plain };

// How many of the first rows have one cell, as titles do.
size_t count_titles(Rows rows);

// Whether these rows, which follow a blank one, are a header over its data, with or without titles.
OtherTable table_after_blank(Rows rows);

// A row that may be another header although no blank row is above it. The first row is the header.
std::optional<size_t> find_header_among_data(Rows rows);

struct TableBeside {
  OtherTable verdict = OtherTable::none;
  size_t column = 0; // its first
};

// A table beyond an empty column. The first row is the header.
TableBeside find_table_beside(Rows rows);

} // namespace assay::grid
