#include "header_levels.hpp"

#include "signs.hpp"

#include <algorithm>
#include <set>

namespace assay::grid {
namespace {

bool is_row_of_groups(const Row& row) {
  size_t groups = 0;
  for (const std::string_view cell : row.cells) {
    if (cell.starts_with('#') || cell.ends_with(':') || looks_like_note(cell)) {
      return false;
    }
    groups += cell.empty() ? 0 : 1;
  }
  return groups > 1 && !looks_like_data(row);
}

// By its first part, as in "kg", "(EUR)" or "m/s".
bool is_unit(std::string_view cell) {
  constexpr std::string_view units =
      " $ € £ ¥ % ‰ ° USD EUR GBP CHF JPY CNY INR CAD AUD SEK NOK DKK PLN mg µg g kg t lb lbs oz "
      "nm µm mm cm m km ft mi m2 m3 m² m³ ha ml mL l L ms µs s sec min h hours days years yr "
      "°C °F degC deg K Pa hPa kPa MPa bar psi N Nm J kJ kcal W kW MW Wh kWh MWh V mV A mA Hz "
      "kHz MHz dB rpm mph ppm ppb mol mmol KB MB GB pcs ";
  if (cell.size() > 2 && (cell[0] == '(' || cell[0] == '[')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  const std::string word(cell.substr(0, cell.find('/')));
  return !word.empty() && word.find(' ') == npos && units.find(' ' + word + ' ') != npos;
}

bool is_rule(const Row& row) {
  const auto is_dashes = [](std::string_view cell) {
    return cell.size() > 1 && cell.find_first_not_of("-=") == npos;
  };
  return std::ranges::all_of(row.cells, is_dashes) &&
         std::ranges::any_of(row.cells, [](std::string_view cell) { return cell.size() > 2; });
}

// A name for each cell of the second row, if it has gaps or repeats that the first settles.
// Otherwise nothing.
std::vector<std::string> join_levels(Rows rows) {
  const Row& above = rows[0];
  const Row& header = rows[1];
  if (header.follows_blank || above.cells.size() != header.cells.size() ||
      !is_row_of_groups(above)) {
    return {};
  }
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  bool needs_groups = false;
  std::string_view group;
  for (size_t column = 0; column < header.cells.size(); ++column) {
    const std::string_view upper = above.cells[column];
    const std::string_view lower = header.cells[column];
    const auto is_used = [&](const Row& row) { return !row.cell(column).empty(); };
    needs_groups = needs_groups ||
                   (lower.empty() ? !upper.empty() && std::ranges::any_of(rows.subspan(2), is_used)
                                  : !seen.insert(lower).second);
    if (lower.empty()) {
      group = {};
      names.emplace_back(upper);
    } else {
      group = upper.empty() ? group : upper;
      names.emplace_back(group).append(group.empty() ? "" : " ").append(lower);
    }
  }
  return needs_groups ? names : std::vector<std::string>();
}

// For each position of a row, the merged area that covers it, or null.
std::vector<const Area*> merges_over(const Sample& sample, const Row& row) {
  std::vector<const Area*> over(row.cells.size());
  for (const Area& merge : sample.merges) {
    if (merge.first.row <= row.number && row.number <= merge.last.row) {
      // Areas that overlap are damage, and must not cost more than sound ones.
      for (size_t column = merge.first.column - 1;
           column < std::min<size_t>(merge.last.column, over.size()) && over[column] == nullptr;
           ++column) {
        over[column] = &merge;
      }
    }
  }
  return over;
}

bool spans_columns(const Area* merge) {
  return merge != nullptr && merge->last.column > merge->first.column;
}

// How many cells of the row below this one stand under a label that spans several columns.
size_t count_grouped(const Sample& sample, size_t index) {
  const Row& above = sample.head[index];
  const Row& below = sample.head[index + 1];
  if (sample.merges.empty() || below.follows_blank) {
    return 0;
  }
  const std::vector<const Area*> over = merges_over(sample, above);
  size_t count = 0;
  for (size_t column = 0; column < over.size(); ++column) {
    const Area* merge = over[column];
    count += is_filled(below.cell(column)) && spans_columns(merge) &&
                     merge->last.row == above.number &&
                     is_filled(above.cell(merge->first.column - 1))
                 ? 1
                 : 0;
  }
  // One label at the table's left edge is its title, unless it is one word over only some columns.
  const bool is_title = filled(above) == 1 && first_column(above) <= first_column(below) &&
                        (count == filled(below) || first_text(above).find(' ') != npos);
  return is_title ? 0 : count;
}

// A cell under an ordinary name is data. One under a group, or under no name, may be a name itself.
bool has_lower_level(const Sample& sample, size_t index) {
  const Row& above = sample.head[index];
  const Row& below = sample.head[index + 1];
  if (count_grouped(sample, index) < 2 || looks_like_data(below)) {
    return false;
  }
  const std::vector<const Area*> over = merges_over(sample, above);
  for (size_t column = 0; column < over.size(); ++column) {
    if (is_filled(below.cell(column)) && is_filled(above.cells[column]) &&
        over[column] == nullptr) {
      return false;
    }
  }
  return true;
}

// Whether a row's only label is merged across columns, as a title often is.
bool is_banner(const Sample& sample, const Row& row) {
  return filled(row) == 1 && spans_columns(merges_over(sample, row)[first_column(row)]);
}

} // namespace

Levels find_levels(const Sample& sample, HeaderChoice choice) {
  const Rows head = sample.head;
  if (choice.rival && is_banner(sample, head[choice.row])) {
    choice = {*choice.rival};
  }
  Levels levels{choice.row, choice.row};
  while (levels.first > 0 && count_grouped(sample, levels.first - 1) > 1) {
    --levels.first;
  }
  while (levels.last + 2 < head.size() && has_lower_level(sample, levels.last)) {
    ++levels.last;
  }
  if (choice.rival > levels.last) {
    return {.first = *choice.rival, .last = *choice.rival, .rival = levels.last};
  }
  if (levels.first == levels.last && levels.first > 0 &&
      !join_levels(head.subspan(levels.first - 1)).empty()) {
    return {levels.first - 1, levels.last, false};
  }
  return levels;
}

std::vector<std::string> names_of(const Sample& sample, const Levels& levels) {
  const Rows head = sample.head;
  if (!levels.are_merged) {
    return join_levels(head.subspan(levels.first));
  }
  std::vector<std::string> names(head[levels.last].cells.size());
  for (size_t index = levels.first; index <= levels.last; ++index) {
    const std::vector<const Area*> over = merges_over(sample, head[index]);
    for (size_t column = 0; column < names.size(); ++column) {
      std::string_view level = head[index].cells[column];
      if (const Area* merge = over[column]) {
        const auto top = std::ranges::find(head, merge->first.row, &Row::number);
        const bool is_taken = index > levels.first && merge->first.row < head[index].number;
        level = is_taken || top == head.end() ? "" : top->cell(merge->first.column - 1);
      }
      names[column].append(names[column].empty() || level.empty() ? "" : " ").append(level);
    }
  }
  return names;
}

bool has_second_header(Rows table) {
  if (table.size() < 3 || table[1].follows_blank || !has_only_names(table[1])) {
    return false;
  }
  const Row& second = table[1];
  const Rows below = table.subspan(2);
  // Every row of data has a key, and this one has none.
  const size_t key = first_column(table[0]);
  if (first_column(second) <= key ||
      std::ranges::any_of(below, [&](const Row& row) { return row.cell(key).empty(); })) {
    return false;
  }
  size_t signs = 0;
  for (size_t column = key + 1; column < second.cells.size(); ++column) {
    const std::string_view cell = second.cells[column];
    if (cell.empty() ||
        std::ranges::any_of(below, [&](const Row& row) { return row.cell(column) == cell; })) {
      continue;
    }
    if (cell == "Response" || cell == "Open-Ended Response") {
      return true;
    }
    signs += cell == second.cells[column - 1] || cell == second.cell(column + 1) ||
                     holds_figures(below, column)
                 ? 1
                 : 0;
  }
  return signs > 1 && signs * 2 >= filled(second);
}

void name_the_gaps(std::vector<std::string>& names, const Row& second) {
  const std::vector<std::string> upper = names;
  const auto is_gap = [&](size_t column) {
    return column < upper.size() && upper[column].empty() && is_filled(second.cell(column));
  };
  std::string_view group;
  for (size_t column = 0; column < names.size(); ++column) {
    group = upper[column].empty() ? group : upper[column];
    if (is_gap(column) || (is_gap(column + 1) && is_filled(second.cell(column)))) {
      names[column].assign(group).append(group.empty() ? "" : " ").append(second.cell(column));
    }
  }
}

bool starts_with_units(Rows rows) {
  if (rows.size() < 2) {
    return false;
  }
  constexpr std::string_view labels[] = {"unit", "units"};
  bool has_unit = false;
  for (size_t column = 0; column < rows[0].cells.size(); ++column) {
    const std::string_view cell = rows[0].cells[column];
    const bool is_label = column == first_column(rows[0]) && is_among(cell, labels);
    if (cell.empty() || cell == "-" || is_label) {
      continue;
    }
    if (!looks_like_name(cell) || !holds_figures(rows.subspan(1), column)) {
      return is_rule(rows[0]);
    }
    has_unit = has_unit || is_unit(cell);
  }
  return has_unit || is_rule(rows[0]);
}

} // namespace assay::grid
