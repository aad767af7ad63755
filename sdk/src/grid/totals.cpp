#include "totals.hpp"

#include "signs.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace assay::grid {
namespace {

bool is_label(std::string_view cell) {
  cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
  return is_among(cell, total_labels);
}

// Its digits and sign, whatever else dresses them. 0 for a cell with none.
double figure_in(std::string_view cell, char decimal_mark) {
  std::string bare;
  for (const char byte : cell) {
    if (byte == decimal_mark || byte == '-' || (byte >= '0' && byte <= '9')) {
      bare += byte == decimal_mark ? '.' : byte;
    }
  }
  double figure = 0;
  std::from_chars(bare.data(), bare.data() + bare.size(), figure);
  return figure;
}

// Small figures add up by chance, so one column of them is not enough.
bool adds_up(const Row& last, Rows above, char decimal_mark) {
  constexpr size_t fewest_terms = 3;
  constexpr double large = 100;
  size_t signs = 0;
  for (size_t column = 0; column < last.cells.size(); ++column) {
    const double total = figure_in(last.cells[column], decimal_mark);
    if (total == 0 || looks_like_name(last.cells[column])) {
      continue;
    }
    double sum = 0;
    size_t terms = 0;
    for (const Row& row : above) {
      const double term = figure_in(row.cell(column), decimal_mark);
      sum += term;
      terms += term != 0 ? 1 : 0;
    }
    if (terms >= fewest_terms && std::abs(sum - total) <= std::abs(total) * 1e-12) {
      signs += std::abs(total) >= large || total != std::trunc(total) ? 2 : 1;
    }
  }
  return signs > 1;
}

} // namespace

bool is_subtotal(const Row& row) {
  const auto label = std::ranges::find_if(row.cells, looks_like_name);
  return label != row.cells.end() && looks_like_data(row) &&
         (is_label(label->substr(label->rfind(' ') + 1)) ||
          (is_label(label->substr(0, label->find(' '))) && filled(row) < row.cells.size()));
}

bool is_labelled_total(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), is_label) && looks_like_data(row);
}

bool is_closing_total(const Row& last, Rows above) {
  const auto& cells = last.cells;
  if (above.empty() || !looks_like_data(last)) {
    return false;
  }
  const auto label = std::find_if(cells.begin(), cells.end(), looks_like_name);
  if (label != cells.end()) {
    return is_label(*label) || is_subtotal(last) || adds_up(last, above, '.') ||
           adds_up(last, above, ',');
  }
  return above.size() > 1 && std::ranges::all_of(above, [&](const Row& row) {
           return first_column(row) == first_column(above[0]) &&
                  first_column(row) < first_column(last);
         });
}

} // namespace assay::grid
