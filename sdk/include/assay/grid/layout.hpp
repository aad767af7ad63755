// Where the table is in a grid that people have laid out: its titles, header, notes and totals.
//
// A format shows its first and last rows as text. `choose_header` and a `Layout` judge those, and a
// `RowSorter` then judges each row of data. A spreadsheet gets all of that from workbook.hpp.
#pragma once

#include <assay/grid/address.hpp>
#include <assay/grid/notes.hpp>
#include <assay/grid/options.hpp>

#include <span>
#include <vector>

namespace assay::grid {

// How many rows the rules want to see: at the top, at the bottom, and after a blank row.
constexpr size_t head_rows = 64;
constexpr size_t tail_rows = 40;
constexpr size_t run_rows = 6;

// A row that is not blank.
struct Row {
  std::string_view cell(size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }

  // By column, without padding. An empty cell is empty text; numbers and dates are as written.
  std::vector<std::string_view> cells{};
  uint64_t place = 0;  // for findings: its byte offset, or its number on a sheet
  uint64_t number = 0; // as options count rows; needed at the top only
  bool follows_blank = false;
  bool sums_above = false; // a formula adds up the cells over its own
};
using Rows = std::span<const Row>;

enum class RowEnds : uint8_t {
  written, // delimited text: a row has the cells that its separators give it
  open,    // a sheet: every row goes on in empty cells
};

struct HeaderChoice {
  // The rows above this one are titles or comments. With no header, it is the first of the data.
  size_t row = 0;
  // Set when `row` may as well be a title above this later row.
  std::optional<size_t> rival{};
};

HeaderChoice choose_header(Rows head, RowEnds ends, const Options& options);

// Both hold only the columns that the options leave, and none of the comments that they name.
struct Sample {
  Rows head;
  Rows tail; // may overlap the head
  RowEnds ends;
  std::span<const Area> merges{};      // by the rows' numbers and the cells' positions, from 1
  std::span<const uint32_t> columns{}; // the number of each position, if some are left out
};

class Layout {
public:
  static constexpr uint64_t nowhere = UINT64_MAX;

  Layout() = default;
  // Finds the header's levels and the footer: all that a check needs.
  Layout(const Sample& sample, HeaderChoice choice, const Options& options);
  // Goes on to what the rows mean: whether the header is data, totals, and other tables.
  void judge_rows(const Sample& sample);

  // Reports a doubt about which row is the header. True if there is none.
  bool check_header(const Site& site, uint32_t severity) const;
  bool has_doubtful_header() const { return rival_row_ > 0; }

  bool is_comment(const Row& row) const;
  bool repeats_header(const Row& row) const;
  // Judges up to `run_rows` rows that follow a blank one, and notes another table that starts among
  // them. True if that refuses the grid.
  bool note_other_table(Rows run, Notes& found) const;

  std::vector<std::string> names; // by position; one may be empty
  uint64_t header_row = 0;        // the number of the header's last row, or 0
  uint64_t header_top = 0;        // the place of its first
  uint64_t footer = nowhere;      // the place of the first note below the table
  Notes notes;

private:
  friend class RowSorter;

  void take_header(const Sample& sample, HeaderChoice choice);
  void take_subheader(Rows table);

  Options options_;
  size_t header_index_ = 0;
  size_t data_index_ = 0;
  std::vector<std::string> header_cells_; // the filled ones of its last row, if it can recur
  uint64_t rival_row_ = 0;
  uint64_t rival_place_ = 0;
  uint64_t subheader_ = nowhere;
  Note subheader_note_ = Note::units;
  uint64_t closing_total_ = nowhere;
  bool finds_comments_ = false;
};

} // namespace assay::grid
