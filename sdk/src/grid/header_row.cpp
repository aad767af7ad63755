// Which of a grid's first rows is its header.
#include "header_levels.hpp"
#include "signs.hpp"

#include <algorithm>

namespace assay::grid {
namespace {

// How many cells a well-filled data row has. Titles come early, and notes are the minority.
size_t usual_fill(Rows rows) {
  std::vector<size_t> counts;
  for (const Row& row : rows.subspan(rows.size() / 2)) {
    counts.push_back(filled(row));
  }
  std::sort(counts.begin(), counts.end());
  return counts[counts.size() * 3 / 4];
}

// Data frames are saved with no name over their index column.
bool lacks_only_first_name(const Row& row, const Row& below) {
  const size_t first = first_column(below);
  for (size_t column = first; column < below.cells.size(); ++column) {
    const bool named = is_filled(row.cell(column));
    if (column == first ? named : !named && is_filled(below.cells[column])) {
      return false;
    }
  }
  return filled(below) > 1;
}

// A header may itself start with '#', as in "#,name" or "# x,y".
size_t skip_comments(Rows rows) {
  size_t index = 0;
  while (index + 1 < rows.size() &&
         (rows[index].cell(0).starts_with('#') || rows[index].cell(0).starts_with("```"))) {
    ++index;
  }
  if (index == 0) {
    return 0;
  }
  const Row& last = rows[index - 1];
  const bool remark = last.cells[0].find(": ") != npos || rows[index].follows_blank;
  if (filled(last) < std::max<size_t>(filled(rows[index]), 2) || remark ||
      names_values(rows, index)) {
    return index;
  }
  // Data rows may start with '#' too: then the header is the first that is as wide.
  while (index > 1 && filled(rows[index - 2]) == filled(last) && !last.cells[0].starts_with("# ")) {
    --index;
  }
  return index - 1;
}

// Passes rows that hold too little to name the columns.
size_t skip_thin_rows(Rows rows, size_t usual) {
  size_t index = 0;
  for (; index + 1 < rows.size(); ++index) {
    const size_t count = filled(rows[index]);
    const bool labelled = count < usual && first_text(rows[index]).ends_with(':');
    if ((count * 2 > usual && !labelled) || lacks_only_first_name(rows[index], rows[index + 1])) {
      break;
    }
  }
  return index;
}

// Passes rows that a clear header follows: a block of details that ends in a blank row, or a row
// of group names with gaps.
size_t skip_details(Rows rows, size_t index, RowEnds ends) {
  size_t widest = 0;
  for (size_t next = index + 1; next + 1 < rows.size(); ++next) {
    const Row& above = rows[next - 1];
    widest = std::max(widest, filled(above));
    const size_t count = filled(rows[next]);
    const bool adjacent = next == index + 1;
    const bool groups = adjacent && count > widest && !lacks_only_first_name(above, rows[next]) &&
                        (ends == RowEnds::open || above.cells.size() == rows[next].cells.size());
    const bool apart = rows[next].follows_blank && count > widest;
    if ((groups || apart) && names_values(rows, next)) {
      return next;
    }
  }
  return index;
}

// Whether the rows above `index` are plainly titles although every column is text.
bool has_plain_titles(Rows rows, size_t index, RowEnds ends) {
  const Row& header = rows[index];
  return std::all_of(
      rows.begin(), rows.begin() + static_cast<ptrdiff_t>(index), [&](const Row& row) {
        const bool padded = ends == RowEnds::open || row.cells.size() == header.cells.size();
        const auto spaces = std::count(first_text(row).begin(), first_text(row).end(), ' ');
        const int signs = int{padded} + int{spaces > 0} + int{spaces > 2} + int{filled(header) > 2};
        return filled(row) == 1 && signs >= 2;
      });
}

bool has_date(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), [](std::string_view cell) {
    return cell.size() >= std::size("2026-1-1") - 1 && look_of(cell) == Look::period;
  });
}

// Details as wide as the table, such as "Exported,2026-01-31", pass for its header. Taken as one,
// they would leave every column under a wrong name.
HeaderChoice doubt_first_row(Rows rows) {
  constexpr size_t most_details = 12;
  const Row& first = rows.front();
  const bool labelled = first_text(first).ends_with(':') && !first.cells.back().ends_with(':');
  const bool odd = looks_like_data(first) || has_date(first) || repeats_a_name(first);
  for (size_t index = 1; index <= most_details && index + 1 < rows.size(); ++index) {
    const Row& row = rows[index];
    if (filled(row) < filled(first) || !has_only_names(row) || row.cell(0).starts_with("# ") ||
        (index == 1 && starts_with_units(rows.subspan(1)))) {
      continue;
    }
    const Row& next = rows[index + 1];
    const bool apart = row.follows_blank && !next.follows_blank;
    const bool wider = row.cells.size() > first.cells.size() && filled(row) > filled(first) &&
                       row.cells.size() == next.cells.size() && !lacks_only_first_name(first, row);
    const Turns turns = turns_below(rows.subspan(1), index - 1);
    const bool by_name = turns.under_usual_name &&
                         std::none_of(first.cells.begin(), first.cells.end(), is_usual_name);
    const bool fuller = filled(row) > filled(first) && row.cells.size() == next.cells.size() &&
                        turns.count > 1 && !repeats_a_name(row) &&
                        !lacks_only_first_name(first, row);
    if (by_name || fuller || (turns.count > 0 && (labelled || wider || (odd && apart)))) {
      return {index};
    }
    if ((turns.count > 0 && (odd || (apart && filled(row) > 1))) ||
        (turns.count > 1 && !repeats_a_name(row)) ||
        (apart && index == 1 && std::any_of(row.cells.begin(), row.cells.end(), is_usual_name))) {
      return {0, index};
    }
  }
  return {};
}

// The header of a small table among what would be titles. Unlike a block of details, it has figures
// in its first column or a column's usual name in a later one.
std::optional<size_t> find_earlier_header(Rows titles) {
  for (size_t index = 0; index + 1 < titles.size(); ++index) {
    const Row& row = titles[index];
    const std::string_view below = titles[index + 1].cell(0);
    if (filled(row) > 1 && is_filled(row.cells[0]) && has_only_names(row) &&
        filled(titles[index + 1]) == filled(row) &&
        (look_of(below) == Look::value ||
         std::any_of(row.cells.begin() + 1, row.cells.end(), is_usual_name))) {
      return index;
    }
  }
  return std::nullopt;
}

HeaderChoice choose_below_comments(Rows rows, RowEnds ends, bool skips_rows) {
  // Rows that the user skips are likely more names, so no lower one is taken for the header.
  const auto doubted = [&](size_t index) {
    const HeaderChoice lower = skips_rows ? HeaderChoice{} : doubt_first_row(rows.subspan(index));
    return HeaderChoice{index + lower.row,
                        lower.rival ? std::optional(index + *lower.rival) : std::nullopt};
  };
  const size_t thin = skip_thin_rows(rows, usual_fill(rows));
  const size_t index = skip_details(rows, thin, ends);
  if (index == 0) {
    return doubted(0);
  }
  if (index != thin) {
    return {index};
  }
  const Row& header = rows[index];
  const Rows below = rows.subspan(index + 1);
  const auto wide_below = static_cast<size_t>(std::count_if(
      below.begin(), below.end(), [](const Row& row) { return row.cells.size() > 1; }));
  if (filled(header) < 2 && below.empty()) {
    return {};
  }
  if (names_values(rows, index) && wide_below > 0) {
    return doubted(index);
  }
  // Sizes or years may name the columns, as in "shop,36,38,40".
  if (looks_like_data(header) && looks_like_name(header.cells[first_column(header)]) &&
      filled(header) > 2 && wide_below > 0 && has_plain_titles(rows, index, ends)) {
    return {index};
  }
  if (!has_only_names(header) || wide_below * 2 < below.size()) {
    return {};
  }
  if (header.follows_blank) {
    return {index};
  }
  if (below.empty()) {
    return {};
  }
  return has_plain_titles(rows, index, ends) ? HeaderChoice{index} : HeaderChoice{0, index};
}

HeaderChoice find_header(Rows rows, RowEnds ends, bool skips_rows) {
  const size_t comments = skip_comments(rows);
  HeaderChoice choice = choose_below_comments(rows.subspan(comments), ends, skips_rows);
  if (const auto earlier = find_earlier_header(rows.subspan(comments, choice.row))) {
    choice = {*earlier};
  }
  choice.row += comments;
  if (choice.rival) {
    *choice.rival += comments;
  }
  return choice;
}

} // namespace

HeaderChoice choose_header(Rows head, RowEnds ends, const Options& options) {
  if (head.empty()) {
    return {};
  }
  const auto first_that = [&](auto test) -> size_t {
    return std::find_if(head.begin(), head.end() - 1, test) - head.begin();
  };
  if (options.is_headless()) {
    const bool finds_comments = ends == RowEnds::written && !options.comment;
    return {first_that(
        [&](const Row& row) { return !finds_comments || !row.cell(0).starts_with("# "); })};
  }
  if (options.header_row) {
    return {first_that([&](const Row& row) { return row.number >= *options.header_row; })};
  }
  HeaderChoice choice = find_header(head, ends, options.data_row > 0);
  if (options.data_row > 0) {
    choice.rival.reset();
    while (choice.row > 0 && head[choice.row].number >= options.data_row) {
      --choice.row;
    }
  }
  return choice;
}

} // namespace assay::grid
