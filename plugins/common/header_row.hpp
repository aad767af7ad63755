// Which of a table's first rows is its header, for any format that people put titles in.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace assay::common {

// How many rows `choose_header` wants to see.
constexpr size_t header_sample_rows = 64;

// A row that is not blank.
struct LeadingRow {
  // By column, without padding. An empty cell is empty text; numbers and dates are as written.
  std::vector<std::string_view> cells;
  bool follows_blank = false;
};

inline std::string_view cell_at(const LeadingRow& row, size_t column) {
  return column < row.cells.size() ? row.cells[column] : std::string_view();
}

enum class RowEnds {
  written, // delimited text: a row has the cells that its separators give it
  open,    // a sheet: every row goes on in empty cells
};

struct HeaderChoice {
  // The rows above this one are titles or comments.
  size_t row = 0;
  // Set when `row` may as well be a title above this later row. Name the doubt to the user.
  std::optional<size_t> rival{};
};

HeaderChoice choose_header(std::span<const LeadingRow> rows, RowEnds ends);

// Whether a row holds numbers or addresses, which column names rarely are. Years can be names.
bool looks_like_data(const LeadingRow& row);

// Of ASCII letters only.
bool equal_ignoring_case(std::string_view left, std::string_view right);

// Whether a cell holds words, and not a number, a date or an address.
bool looks_like_name(std::string_view cell);

// Whether a cell reads like a remark below a table, such as "Source: census".
bool looks_like_note(std::string_view cell);

} // namespace assay::common
