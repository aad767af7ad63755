// Rows that belong to a header without being it: names of groups above it, and units below it.
#pragma once

#include <assay/grid/layout.hpp>

namespace assay::grid {

// The rows of the head that hold the names. There is more than one only for groups of columns.
struct Levels {
  size_t first = 0;
  size_t last = 0;
  bool are_merged = true;        // else a group runs to the next, as in a sheet saved as text
  std::optional<size_t> rival{}; // a row above that may as well be the header
};

Levels find_levels(const Sample& sample, HeaderChoice choice);

// One for each position, such as "Q1 plan".
std::vector<std::string> names_of(const Sample& sample, const Levels& levels);

// Whether the first of these rows, which follow a header, holds only units or a rule of dashes.
bool starts_with_units(Rows rows);

// Whether the row below this table's header is more names, as in a survey's ",Response,Response".
bool has_second_header(Rows table);

// Where one name runs on over columns that have none, adds the second row's to each of them.
void name_the_gaps(std::vector<std::string>& names, const Row& second);

} // namespace assay::grid
