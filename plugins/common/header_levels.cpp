#include "common/header_levels.hpp"

#include <algorithm>
#include <set>

namespace assay::common {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_row_of_groups(const LeadingRow& row) {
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

bool is_rule(const LeadingRow& row) {
  const auto is_dashes = [](std::string_view cell) {
    return cell.size() > 1 && cell.find_first_not_of("-=") == npos;
  };
  return std::ranges::all_of(row.cells, is_dashes) &&
         std::ranges::any_of(row.cells, [](std::string_view cell) { return cell.size() > 2; });
}

bool holds_figures(std::span<const LeadingRow> rows, size_t column) {
  ptrdiff_t lead = 0;
  for (const LeadingRow& row : rows) {
    if (const std::string_view cell = cell_at(row, column); !cell.empty()) {
      lead += looks_like_name(cell) ? -1 : 1;
    }
  }
  return lead > 0;
}

} // namespace

std::vector<std::string> join_levels(std::span<const LeadingRow> rows) {
  const LeadingRow& above = rows[0];
  const LeadingRow& header = rows[1];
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
    const auto is_used = [&](const LeadingRow& row) { return !cell_at(row, column).empty(); };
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

bool starts_with_units(std::span<const LeadingRow> rows) {
  if (rows.size() < 2) {
    return false;
  }
  bool has_unit = false;
  for (size_t column = 0; column < rows[0].cells.size(); ++column) {
    const std::string_view cell = rows[0].cells[column];
    const bool is_label =
        column == 0 && (equal_ignoring_case(cell, "unit") || equal_ignoring_case(cell, "units"));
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

} // namespace assay::common
