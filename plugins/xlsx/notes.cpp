#include "xlsx/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::xlsx {
namespace {

struct Wording {
  std::string_view code;
  std::string_view message; // {cell} and {row} are the first place
  std::string_view help;
};

constexpr std::string_view header_help =
    "if the header is in another row, name it with the header_row option, or 0 for none";

// In the order of Note.
constexpr Wording wordings[] = {
    {"xlsx.cell-address", "a cell at or after {cell} has no address between A1 and XFD1048576",
     repair_help},
    {"xlsx.cell-order", "cell {cell} is written twice, or after a cell that it should precede",
     repair_help},
    {"xlsx.shared-string", "cell {cell} refers to a text that the workbook does not have",
     repair_help},
    {"xlsx.cell-value", "cell {cell} holds something other than its declared type",
     "type its value again in Excel, or correct the program that wrote the file"},
    {"xlsx.style", "cell {cell} has a style that the workbook lacks, so its number may be a date",
     "open the workbook in Excel, check the cell's format and save it"},
    {"xlsx.formula-without-value",
     "cell {cell} has a formula with no stored value, and reads as NULL",
     "open the workbook in Excel or LibreOffice, recalculate it and save it"},
    {"xlsx.title", "row {row}, a title or remark above the table, was left out", header_help},
    {"xlsx.footer", "row {row}, a note below the table, was left out",
     "if it is data, remove the blank row above it"},
    {"xlsx.units-row", "row {row}, with units or dashes below the header, was left out",
     "if it is data, name the header's row with the header_row option"},
    {"xlsx.repeated-header", "row {row} repeats the header, and was left out",
     "this happens when tables are stacked; remove the repeats"},
    {"xlsx.header-is-data", "row {row} was taken as the header, although it looks like data",
     header_help},
    {"xlsx.side-by-side",
     "another table may start at {cell}, beyond an empty column; both were read as one, row by row",
     "if they are two, counts of rows and conditions across them are wrong: put each on a sheet "
     "of its own"},
    {"xlsx.second-table",
     "another table may start in row {row}; its rows were read as the first one's",
     "if it is another, put each table on a sheet of its own"},
    {"xlsx.unnamed-column", "the header has no name in {cell}, so the column goes by its letter",
     header_help},
    {"xlsx.merged-header", "the header has several rows from {cell}, so each name joins its levels",
     "to take the names from one row, name it with the header_row option"},
    {"xlsx.merged-cells",
     "cells are merged from {cell}: a text or date stands in each of their rows, a number only in "
     "the first",
     "if a number applies to each row, unmerge the cells and fill each one"},
    {"xlsx.hidden-rows", "row {row} is hidden or filtered out in Excel, and is included here",
     "results can differ from what Excel shows; repeat its filter in the query"},
    {"xlsx.totals-row", "row {row} looks like a total of other rows, and is included as data",
     "sums may count its values twice: set the totals option to skip, or to keep if it is data"},
    {"xlsx.totals-row", "row {row} looks like a total of other rows, and was left out",
     "if it is data, set the totals option to keep"},
    {"xlsx.duration", "cell {cell} is a duration, and reads as a number of seconds",
     "divide by 3600.0 for hours"},
    {"xlsx.date-range",
     "cell {cell} has a date's format but is outside the calendar, and reads as a number",
     "correct the cell's value or its format"},
    {"xlsx.leap-day",
     "cell {cell} is 29 February 1900, which only Excel has, and reads as the 28th",
     "correct the cell's value or its format"},
};

} // namespace

void Notes::merge(Note note, Tally more) {
  Tally& tally = tallies_[static_cast<size_t>(note)];
  if (more.count > 0) {
    tally.first = tally.count == 0 ? more.first : std::min(tally.first, more.first);
    tally.count += more.count;
  }
}

void Notes::add(const Notes& other) {
  for (size_t index = 0; index < tallies_.size(); ++index) {
    merge(static_cast<Note>(index), other.tallies_[index]);
  }
}

bool Notes::has_damage() const {
  return std::any_of(tallies_.begin(), tallies_.begin() + static_cast<size_t>(Note::bad_value),
                     [](const Tally& tally) { return tally.count > 0; });
}

void Notes::report(const sdk::Call& call, std::string_view sheet, Reader reader) const {
  static_assert(std::size(wordings) == std::tuple_size_v<decltype(tallies_)>);
  const Note first_warning = reader == Reader::validator ? Note::bad_style : Note::bad_value;
  for (size_t index = 0; index < tallies_.size(); ++index) {
    const auto [count, at] = tallies_[index];
    if (count == 0) {
      continue;
    }
    const std::string cell = column_letters(at.column) + std::to_string(at.row);
    call.report(static_cast<Note>(index) < first_warning ? ASSAY_SEVERITY_ERROR
                                                         : ASSAY_SEVERITY_WARNING,
                {.code = wordings[index].code,
                 .message = fmt::format(fmt::runtime(wordings[index].message),
                                        fmt::arg("cell", cell), fmt::arg("row", at.row)),
                 .help = wordings[index].help,
                 .line = at.row,
                 .column = at.column,
                 .member = sheet,
                 .count = count});
  }
}

} // namespace assay::xlsx
