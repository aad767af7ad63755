// A second table, below or beside the first, whose cells would be taken for the first one's.
#pragma once

#include "common/header_row.hpp"

#include <cstdint>

namespace assay::common {

// A plain one is refused, unless the user has named the header. A possible one gets a warning.
enum class OtherTable : uint8_t { none, possible, plain };

// How many rows `table_after_blank` wants to see.
constexpr size_t rows_to_judge_a_table_by = 6;

// How many of the first rows have one cell, as titles do.
size_t count_titles(std::span<const LeadingRow> rows);

// Whether these rows, which follow a blank one, are a header over its data, with or without titles.
OtherTable table_after_blank(std::span<const LeadingRow> rows);

// A row that may be another header although no blank row is above it. The first row is the header.
std::optional<size_t> find_header_among_data(std::span<const LeadingRow> rows);

struct TableBeside {
  OtherTable verdict = OtherTable::none;
  size_t column = 0; // its first
};

// A table beyond an empty column. The first row is the header.
TableBeside find_table_beside(std::span<const LeadingRow> rows);

} // namespace assay::common
