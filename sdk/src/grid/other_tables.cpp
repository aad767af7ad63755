#include "other_tables.hpp"

#include "signs.hpp"

#include <algorithm>

namespace assay::grid {
namespace {

bool may_be_header(const Row& row) {
  return filled(row) > 1 && has_only_names(row) && !repeats_a_name(row);
}

// Names such as "city" over cells that are none, unlike the rows of a list of fields.
size_t count_known_names(Rows table) {
  size_t count = 0;
  for (size_t column = 0; column < table[0].cells.size(); ++column) {
    const auto has_name = [&](const Row& row) { return is_known_name(row.cell(column)); };
    count += has_name(table[0]) && std::ranges::none_of(table.subspan(1), has_name) ? 1 : 0;
  }
  return count;
}

// As in "region,2025,2026" over figures that are no years.
bool has_periods_for_names(Rows table) {
  size_t count = 0;
  for (size_t column = 0; column < table[0].cells.size(); ++column) {
    const auto has_value = [&](const Row& row) { return look_of(row.cell(column)) == Look::value; };
    const bool is_period = look_of(table[0].cells[column]) == Look::period;
    count += is_period && std::ranges::all_of(table.subspan(1), has_value) ? 1 : 0;
  }
  return count > 1 && !looks_like_data(table[0]) && !repeats_a_name(table[0]);
}

// Neighbouring columns that are in use, and the rows in which they are.
struct Side {
  size_t begin = 0;
  size_t end = 0;
  size_t first_row = npos;
  size_t last_row = 0;
  size_t rows = 0;
  bool starts_with_names = false;
  bool names_its_rows = false;

  bool is_wide() const { return end - begin > 1; }
  bool is_block() const { return rows > 1 && rows == last_row - first_row + 1; }
};

Side measure_side(Rows rows, size_t begin, size_t end) {
  Side side{begin, end};
  for (size_t index = 0; index < rows.size(); ++index) {
    Row part;
    for (size_t column = begin; column < std::min(end, rows[index].cells.size()); ++column) {
      part.cells.push_back(rows[index].cells[column]);
    }
    if (filled(part) > 0) {
      if (side.rows++ == 0) {
        side.first_row = index;
        side.starts_with_names = may_be_header(part);
      } else if (look_of(part.cells[0]) == Look::name) {
        side.names_its_rows = true;
      }
      side.last_row = index;
    }
  }
  return side;
}

OtherTable judge_sides(const Side& left, const Side& right) {
  if (left.rows < 2 || right.rows < 2) {
    return OtherTable::none;
  }
  const bool are_uneven = left.first_row != right.first_row || left.last_row != right.last_row;
  const Side& lesser = left.rows < right.rows ? left : right;
  // As the actual figures do beside a budget, part of the way through a year.
  const bool only_ends_early =
      left.first_row == right.first_row && right.last_row < left.last_row && !right.names_its_rows;
  if (are_uneven && !only_ends_early && lesser.is_block() && left.starts_with_names &&
      right.starts_with_names) {
    return OtherTable::plain;
  }
  // One column beyond a gap is a margin for labels or remarks, unless it is a list of its own.
  const bool is_list =
      are_uneven && left.first_row == right.first_row && left.is_block() && right.is_block();
  return (left.is_wide() && right.is_wide()) || is_list ? OtherTable::possible : OtherTable::none;
}

} // namespace

size_t count_titles(Rows rows) {
  return std::ranges::find_if(rows, [](auto& row) { return filled(row) != 1; }) - rows.begin();
}

OtherTable table_after_blank(Rows rows) {
  const Rows table = rows.subspan(count_titles(rows));
  if (table.size() < 2) {
    return OtherTable::none;
  }
  if (!may_be_header(table[0])) {
    return has_periods_for_names(table) ? OtherTable::possible : OtherTable::none;
  }
  constexpr size_t rows_that_must_turn = 4;
  const Turns turns = turns_below(table.first(std::min(table.size(), rows_that_must_turn)), 0);
  const size_t known = count_known_names(table);
  if (turns.count > 1 || turns.under_usual_name || known + turns.count > 1) {
    return OtherTable::plain;
  }
  return turns.count > 0 || known * 2 >= filled(table[0]) ? OtherTable::possible : OtherTable::none;
}

std::optional<size_t> find_header_among_data(Rows rows) {
  for (size_t index = 2; index + 1 < rows.size(); ++index) {
    const Row& row = rows[index];
    if (row.follows_blank || !may_be_header(row) || row.cells.back() == rows[0].cells.back()) {
      continue;
    }
    const Rows table = rows.subspan(index, std::min(rows.size() - index, run_rows));
    const Turns turns = turns_below(table, 0);
    if (turns.under_usual_name || (turns.count > 0 && count_known_names(table) > 0)) {
      return index;
    }
  }
  return std::nullopt;
}

TableBeside find_table_beside(Rows rows) {
  std::vector<bool> used;
  for (const Row& row : rows) {
    used.resize(std::max(used.size(), row.cells.size()));
    for (size_t column = 0; column < row.cells.size(); ++column) {
      used[column] = used[column] || is_filled(row.cells[column]);
    }
  }
  std::vector<std::pair<size_t, size_t>> runs;
  for (size_t column = 0; column < used.size(); ++column) {
    if (used[column] && (column == 0 || !used[column - 1])) {
      runs.emplace_back(column, column);
    }
    if (used[column]) {
      ++runs.back().second;
    }
  }
  TableBeside found;
  for (size_t index = 1; index < runs.size(); ++index) {
    const auto [begin, end] = runs[index];
    const OtherTable verdict =
        judge_sides(measure_side(rows, runs[index - 1].first, runs[index - 1].second),
                    measure_side(rows, begin, end));
    if (verdict > found.verdict) {
      found = {verdict, begin};
    }
  }
  return found;
}

} // namespace assay::grid
