#include <assay/grid/address.hpp>
#include <assay/grid/notes.hpp>

#include <algorithm>

namespace assay::grid {
namespace {

struct Wording {
  std::string_view code;
  std::string_view message; // {cell} and {column} stand for the first place
  std::string_view help;
};

constexpr std::string_view repair_help =
    "restore the workbook from a backup, or open it in a spreadsheet program and save a copy";
constexpr std::string_view header_help =
    "if the header is in another row, name it with the header_row option, or 0 for none";
constexpr std::string_view subheader_help =
    "if it is data, name the header's row with the header_row option";
constexpr std::string_view format_help = "correct the cell's value or its format";

// In the order of Note.
constexpr Wording wordings[] = {
    {"side-by-side", "another table seems to start in column {column}, beyond an empty column",
     "read one with the range option, as in A:C, or an Excel table by its name; to read them as "
     "one, row by row, name the "
     "header's row with the header_row option"},
    {"second-table", "another table, with a header of its own, seems to start here",
     "read one with the range option, as in A1:F20, or an Excel table by its name; to read on from "
     "one header to the end, name "
     "its row with the header_row option"},
    {"cell-address", "a cell at or after {cell} has no address between A1 and XFD1048576",
     repair_help},
    {"cell-order", "cell {cell} is written twice, or after a cell that it should precede",
     repair_help},
    {"shared-string", "cell {cell} refers to a text that the workbook does not have", repair_help},
    {"cell-value", "cell {cell} holds something other than its declared type",
     "type its value again, or correct the program that wrote the file"},
    {"style", "cell {cell} has a style that the workbook lacks, so its number may be a date",
     "open the workbook, check the cell's format and save it"},
    {"formula-without-value", "cell {cell} has a formula with no stored value, and reads as NULL",
     "open the workbook in Excel or LibreOffice, recalculate it and save it"},
    {"title", "a title or comment above the table was left out", header_help},
    {"merged-header", "the header has several rows, so each name joins its levels",
     "to take the names from one row, name it with the header_row option"},
    {"footer", "a note below the table was left out",
     "if it is data, name the table's cells with the range option"},
    {"units-row", "a row of units or dashes below the header was left out", subheader_help},
    {"second-header", "a second row of names below the header was left out", subheader_help},
    {"comment", "a row that starts with # was left out as a comment",
     "if it is data, set the comment option to none; if not, set it to #"},
    {"blank-row", "a row with no values was left out",
     "if such rows stand for records, add their count to yours"},
    {"repeated-header", "a row that repeats the header was left out",
     "this happens when tables are joined; remove the repeats"},
    {"header-is-data", "this row was taken as the header, although it looks like data",
     header_help},
    {"side-by-side",
     "another table may start in column {column}, beyond an empty column; both were read as one, "
     "row by row",
     "if they are two, counts of rows and conditions across them are wrong: read one with the "
     "range option, as in A:C"},
    {"second-table", "another table may start here; its rows were read as the first one's",
     "if it is another, read one with the range option, as in A1:F20"},
    {"unnamed-column", "the header has no name in {cell}, so the column goes by its letter",
     header_help},
    {"merged-cells",
     "cells are merged from {cell}: a text or date stands in each of their rows, a number only in "
     "the first",
     "if a number applies to each row, unmerge the cells and fill each one"},
    {"hidden-rows", "a row that is hidden or filtered out in the workbook is included here",
     "results can differ from what the sheet shows; repeat its filter in the query"},
    {"totals-row",
     "a row that looks like a total was kept, so sums and counts may include its figures twice",
     "set the totals option to skip, or to keep if it is data"},
    {"totals-row", "a row that looks like a total was left out",
     "if it is data, set the totals option to keep"},
    {"date-range",
     "cell {cell} has a date's format but is outside the calendar, and reads as a number",
     format_help},
    {"leap-day", "cell {cell} is 29 February 1900, which only Excel has, and reads as the 28th",
     format_help},
};

std::string worded(std::string message, Place at) {
  const auto fill = [&](std::string_view blank, const std::string& text) {
    if (const size_t found = message.find(blank); found != std::string::npos) {
      message.replace(found, blank.size(), text);
    }
  };
  fill("{column}", column_letters(at.column));
  fill("{cell}", column_letters(at.column) + std::to_string(at.row));
  return message;
}

uint32_t severity_of(Note note, Notes::Rigour rigour) {
  const bool is_strict = rigour == Notes::Rigour::strict;
  if (note <= Note::table_below && !is_strict) {
    return ASSAY_SEVERITY_UNCHECKED;
  }
  return note < Note::bad_value || (note == Note::bad_value && is_strict) ? ASSAY_SEVERITY_ERROR
                                                                          : ASSAY_SEVERITY_WARNING;
}

} // namespace

void Site::report(uint32_t severity, sdk::Finding finding, Place place) const {
  const std::string code = std::string(format).append(".").append(finding.code);
  finding.code = code;
  if (sheet) {
    finding.member = *sheet;
    finding.line = place.row;
    finding.column = place.column;
  } else {
    finding.offset = place.row;
  }
  call.report(severity, finding);
}

void Notes::add(Note note, Place at, uint64_t count) {
  Tally& tally = tallies_[static_cast<size_t>(note)];
  if (count > 0) {
    tally.first = tally.count == 0 ? at : std::min(tally.first, at);
    tally.count += count;
  }
}

void Notes::add(const Notes& other) {
  for (size_t index = 0; index < tallies_.size(); ++index) {
    add(static_cast<Note>(index), other.tallies_[index].first, other.tallies_[index].count);
  }
}

bool Notes::refuse() const {
  return std::any_of(tallies_.begin(), tallies_.begin() + static_cast<size_t>(Note::bad_value),
                     [](const Tally& tally) { return tally.count > 0; });
}

void Notes::report(const Site& site, Rigour rigour) const {
  static_assert(std::size(wordings) == std::tuple_size_v<decltype(tallies_)>);
  for (size_t index = 0; index < tallies_.size(); ++index) {
    const auto [count, at] = tallies_[index];
    const uint32_t severity = severity_of(static_cast<Note>(index), rigour);
    if (count > 0 && (severity != ASSAY_SEVERITY_WARNING || !refuse())) {
      const auto [code, message, help] = wordings[index];
      site.report(
          severity,
          {.code = code, .message = worded(std::string(message), at), .help = help, .count = count},
          at);
    }
  }
}

} // namespace assay::grid
