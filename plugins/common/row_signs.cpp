#include "common/row_signs.hpp"

#include <algorithm>
#include <array>

namespace assay::common::signs {

Kind kind_of(std::string_view cell) {
  constexpr std::string_view number_bytes = "0123456789+-.,:/%()$' eETZ€£\u00A0";
  constexpr std::array<std::string_view, 10> words{"n/a", "N/A",  "NA",    "null", "NULL",
                                                   "-",   "true", "false", "TRUE", "FALSE"};
  if (cell.empty()) {
    return Kind::empty;
  }
  const size_t at_sign = cell.find('@', 1);
  if ((at_sign != npos && cell.find('.', at_sign) != npos) ||
      std::find(words.begin(), words.end(), cell) != words.end()) {
    return Kind::value;
  }
  if (cell.find_first_not_of(number_bytes) != npos || cell.find_first_of(digits) == npos ||
      cell.find_first_of("eETZ") == 0) {
    return Kind::name;
  }
  const bool starts_with_year = (cell.starts_with("19") || cell.starts_with("20")) &&
                                std::min(cell.find_first_not_of(digits), cell.size()) == 4;
  return starts_with_year && (cell.size() == 4 || cell[4] == '-' || cell[4] == '/') ? Kind::period
                                                                                    : Kind::value;
}

size_t filled(const LeadingRow& row) {
  return std::count_if(row.cells.begin(), row.cells.end(), is_filled);
}

bool repeats_a_name(const LeadingRow& row) {
  return std::adjacent_find(row.cells.begin(), row.cells.end(), [](auto left, auto right) {
           return is_filled(left) && left == right;
         }) != row.cells.end();
}

bool is_usual_name(std::string_view cell) {
  constexpr std::array<std::string_view, 14> words{"id",       "name", "email", "mail",   "phone",
                                                   "mobile",   "tel",  "date",  "amount", "price",
                                                   "quantity", "qty",  "count", "number"};
  const std::string_view last = cell.substr(cell.find_last_of(" _-") + 1);
  return std::count(cell.begin(), cell.end(), ' ') < 2 &&
         !equal_ignoring_case(cell.substr(0, 3), "no ") &&
         std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return equal_ignoring_case(last, word); });
}

bool has_only_names(const LeadingRow& row) {
  return std::all_of(row.cells.begin(), row.cells.end(),
                     [](std::string_view cell) { return cell.empty() || looks_like_name(cell); });
}

bool is_known_name(std::string_view cell) {
  constexpr std::string_view words[] = {
      "address",  "age",      "author",   "category",   "cc",          "ccy",     "city",
      "class",    "code",     "color",    "colour",     "column",      "comment", "company",
      "country",  "currency", "customer", "department", "description", "field",   "gender",
      "group",    "icao",     "iso",      "item",       "key",         "kind",    "label",
      "language", "location", "month",    "note",       "notes",       "owner",   "product",
      "region",   "role",     "sex",      "sku",        "source",      "st",      "state",
      "status",   "surname",  "tag",      "target",     "team",        "title",   "town",
      "type",     "url",      "user",     "username",   "value",       "word",    "year"};
  // "Vincent Price" is no column.
  const bool may_be_person = cell.find(' ') != npos && cell.ends_with("Price");
  return (is_usual_name(cell) && !may_be_person) ||
         std::ranges::any_of(words, [&](auto word) { return equal_ignoring_case(cell, word); });
}

bool names_values(Rows rows, size_t index) {
  if (looks_like_data(rows[index])) {
    return false;
  }
  for (size_t column = 0; column < rows[index].cells.size(); ++column) {
    const Kind name = kind_of(rows[index].cells[column]);
    size_t values = 0;
    size_t others = 0;
    for (const LeadingRow& row : rows.subspan(index + 1)) {
      const Kind kind = kind_of(cell_at(row, column));
      if (kind != Kind::empty) {
        ++(kind == Kind::name || kind == name ? others : values);
      }
    }
    if (name != Kind::empty && values > others) {
      return true;
    }
  }
  return false;
}

Turns turns_below(Rows rows, size_t index) {
  Turns turns;
  const Rows above = rows.first(index + 1);
  const Rows below = rows.subspan(index + 1);
  for (size_t column = 0; column < rows[index].cells.size(); ++column) {
    const auto is_name = [&](const LeadingRow& row) {
      return looks_like_name(cell_at(row, column));
    };
    const auto is_value = [&](const LeadingRow& row) {
      return is_filled(cell_at(row, column)) && !is_name(row);
    };
    if (is_name(rows[index]) && is_value(below.front()) &&
        std::none_of(above.begin(), above.end(), is_value) &&
        std::none_of(below.begin(), below.end(), is_name)) {
      ++turns.count;
      turns.under_usual_name = turns.under_usual_name || is_usual_name(rows[index].cells[column]);
    }
  }
  return turns;
}

} // namespace assay::common::signs
