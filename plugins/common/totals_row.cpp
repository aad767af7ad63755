#include "common/totals_row.hpp"

#include <algorithm>

namespace assay::common {
namespace {

bool is_label(std::string_view cell) {
  cell.remove_suffix(cell.ends_with(':') ? 1 : 0);
  return std::any_of(detail::total_labels.begin(), detail::total_labels.end(),
                     [&](std::string_view label) { return equal_ignoring_case(cell, label); });
}

bool starts_or_ends_with_label(std::string_view cell) {
  return is_label(cell.substr(0, cell.find(' '))) || is_label(cell.substr(cell.rfind(' ') + 1));
}

bool is_empty(std::string_view cell) { return cell.empty(); }

} // namespace

bool is_labelled_total(const LeadingRow& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), is_label) && looks_like_data(row);
}

bool is_closing_total(const LeadingRow& last, std::span<const LeadingRow> above) {
  const auto& cells = last.cells;
  if (above.empty() || !looks_like_data(last)) {
    return false;
  }
  const auto label = std::find_if(cells.begin(), cells.end(), looks_like_name);
  if (label != cells.end()) {
    return is_label(*label) ||
           (starts_or_ends_with_label(*label) && std::any_of(cells.begin(), cells.end(), is_empty));
  }
  return above.size() > 1 && cells[0].empty() &&
         std::none_of(above.begin(), above.end(),
                      [](const LeadingRow& row) { return row.cells[0].empty(); });
}

} // namespace assay::common
