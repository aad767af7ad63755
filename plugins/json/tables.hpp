// Where a document has records to offer as tables.
#pragma once

#include "json/faults.hpp"

#include <vector>

namespace assay::json {

struct JsonTable {
  enum class Shape : uint8_t {
    records, // an array of objects
    lines,   // an object on each line
    keyed,   // an object of objects, as {"p1": {...}, "p2": {...}}
    rows,    // an array of arrays, whose columns are named beside it
  };

  std::string name;
  std::string_view text;
  Shape shape = Shape::records;
  std::vector<std::string> columns{}; // of `rows`
  bool has_row_labels = false;        // in another array beside `rows`
};

struct Tables {
  std::vector<JsonTable> found;
  std::optional<ParseFailure> fault;
  bool too_many = false;
  // The paths of the first few members that lie beside a table and are in none.
  std::vector<std::string> other_keys{};
  // The path of one among them, or of a table, that tells of a failure.
  std::string error_key{};
};

constexpr size_t most_tables = 1000;

// A top-level array is the one table, and is not parsed here. A top-level object offers itself and
// the tables among its members and those of the objects in it, by their dotted paths.
Tables find_tables(const sdk::Call& call);

} // namespace assay::json
