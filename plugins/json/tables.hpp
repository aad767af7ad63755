// Where a document has records to offer as tables.
#pragma once

#include "json/faults.hpp"

#include <vector>

namespace assay::json {

struct Table {
  std::string name;
  std::string_view text; // an array, or lines
  bool is_lines = false;
};

struct Tables {
  std::vector<Table> found;
  std::optional<Fault> fault;
  bool too_many = false;
};

constexpr size_t most_tables = 1000;

// A top-level array is the one table, and is not parsed here. A top-level object offers the arrays
// that hold an object, among its members and those of the objects in it, by their dotted paths.
Tables find_tables(const sdk::Call& call);

} // namespace assay::json
