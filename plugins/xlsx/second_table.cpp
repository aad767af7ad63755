#include "xlsx/second_table.hpp"

#include "common/other_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::xlsx {
namespace {

using common::OtherTable;

// The row of the first that is not the table's own header or a copy of it, or 0.
uint32_t first_other(std::span<const SampleRow> headers, const Table& table) {
  const auto other = std::ranges::find_if(headers, [&](const SampleRow& row) {
    return row.number > table.header.last && row.cells != table.header_cells;
  });
  return other == headers.end() ? 0 : other->number;
}

// The table's columns, and one for each run of empty ones between them.
std::vector<uint32_t> with_gaps(std::span<const uint32_t> columns) {
  std::vector<uint32_t> all;
  for (const uint32_t column : columns) {
    if (!all.empty() && all.back() + 1 < column) {
      all.push_back(column - 1);
    }
    all.push_back(column);
  }
  return all;
}

} // namespace

void SecondTableWatch::add(SampleRow row) {
  run_.push_back(std::move(row));
  if (run_.size() == common::rows_to_judge_a_table_by) {
    judge();
  }
}

void SecondTableWatch::judge() {
  if (run_.size() > 1) {
    const std::vector<common::LeadingRow> grid = as_grid(run_);
    const OtherTable verdict = common::table_after_blank(grid);
    std::vector<SampleRow>& found = verdict == OtherTable::plain ? plain_ : possible_;
    if (verdict != OtherTable::none && found.size() <= common::header_sample_rows) {
      SampleRow& header = run_[common::count_titles(grid)];
      if (found.empty() || found.back().cells != header.cells) {
        found.push_back(std::move(header));
      }
    }
  }
  run_.clear();
}

void SecondTableWatch::conclude(Table& table, std::span<const SampleRow> rows) {
  judge();
  if (rows.empty()) {
    return;
  }
  Notes& notes = table.facts.notes;
  const std::vector<uint32_t> columns = with_gaps(table.columns);
  const std::vector<common::LeadingRow> grid = as_grid(rows, columns);
  const common::TableBeside beside = common::find_table_beside(grid);
  if (beside.verdict == OtherTable::plain && !table.header.is_given) {
    table.table_beside = columns[beside.column];
  } else if (beside.verdict != OtherTable::none) {
    notes.add(Note::side_by_side, {table.header.last, columns[beside.column]});
  }
  const uint32_t plain = first_other(plain_, table);
  const uint32_t possible = first_other(possible_, table);
  if (plain > 0 && !table.header.is_given) {
    table.second_table = plain;
  } else if (plain > 0 || possible > 0) {
    notes.add(Note::second_table, {plain > 0 ? plain : possible, columns[0]});
  } else if (const auto row = common::find_header_among_data(grid)) {
    notes.add(Note::second_table, {rows[*row].number, columns[0]});
  }
}

bool check_stands_alone(const sdk::Call& call, const Table& table, std::string_view sheet) {
  if (table.table_beside > 0) {
    call.unchecked(
        {.code = "xlsx.side-by-side",
         .message = fmt::format("another table seems to start in column {}, beyond an empty column",
                                column_letters(table.table_beside)),
         .help = "put each table on a sheet of its own; to read them as one, row by row, name the "
                 "header's row with the header_row option",
         .line = table.header.last,
         .column = table.table_beside,
         .member = sheet});
  } else if (table.second_table > 0) {
    call.unchecked(
        {.code = "xlsx.second-table",
         .message = fmt::format("another table, with a header of its own, seems to start in row {}",
                                table.second_table),
         .help = "put each table on a sheet of its own; to read on from one header to the end of "
                 "the sheet, name its row with the header_row option",
         .line = table.second_table,
         .member = sheet});
  }
  return table.table_beside == 0 && table.second_table == 0;
}

} // namespace assay::xlsx
