#include "signs.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>
#include <assay/values/times.hpp>
#include <assay/values/words.hpp>

#include <algorithm>
#include <array>

namespace assay::grid {

namespace {

// "All figures in euros", but not the name "Maria de la Cruz".
bool is_sentence(std::string_view cell) {
  size_t spaces = 0;
  size_t small_words = 0;
  for (size_t index = 0; index + 1 < cell.size(); ++index) {
    spaces += cell[index] == ' ' ? 1 : 0;
    small_words += cell[index] == ' ' && cell[index + 1] >= 'a' && cell[index + 1] <= 'z' ? 1 : 0;
  }
  const bool has_other_sign = cell.ends_with('.') || cell.find_first_of(digits) != npos;
  return spaces >= 3 && small_words >= (has_other_sign ? 1 : 3);
}

// Some markers, such as "missing" or the "Na" of sodium, name columns too.
bool is_only_a_marker(std::string_view cell) {
  constexpr std::string_view also_names[] = {"missing", "none", "nil"};
  return values::is_missing_marker(cell) && cell != "Na" && cell != "na" &&
         !is_among(cell, also_names);
}

} // namespace

Look look_of(std::string_view cell) {
  constexpr std::string_view number_bytes = "0123456789+-.,:/%()$' eETZ€£\u00A0";
  if (cell.empty()) {
    return Look::empty;
  }
  if (const size_t at_sign = cell.find('@', 1);
      at_sign != npos && cell.find('.', at_sign) != npos) {
    return Look::value;
  }
  if (std::ranges::none_of(cell, values::is_digit)) {
    return is_only_a_marker(cell) || values::read_boolean(cell).has_value() ? Look::value
                                                                            : Look::name;
  }
  if (cell.find_first_not_of(number_bytes) != npos || cell.find_first_of("eETZ") == 0) {
    if (values::WrittenDate::read(cell)) {
      return Look::period;
    }
    return values::read_numeral(cell, '.') || values::read_numeral(cell, ',') ||
                   values::read_time_of_day(cell) || values::read_duration(cell)
               ? Look::value
               : Look::name;
  }
  const bool starts_with_year = (cell.starts_with("19") || cell.starts_with("20")) &&
                                std::min(cell.find_first_not_of(digits), cell.size()) == 4;
  return starts_with_year && (cell.size() == 4 || cell[4] == '-' || cell[4] == '/') ? Look::period
                                                                                    : Look::value;
}

bool looks_like_note(std::string_view cell) {
  constexpr std::array<std::string_view, 5> marks{"# ", "*", "(", "©", "```"};
  return look_of(cell) == Look::name &&
         (cell.find(": ") != npos || is_sentence(cell) ||
          std::any_of(marks.begin(), marks.end(),
                      [&](std::string_view mark) { return cell.starts_with(mark); }));
}

bool is_among(std::string_view cell, std::span<const std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](auto word) { return values::equal_ignoring_case(cell, word); });
}

std::vector<std::string_view> filled_cells(const Row& row) {
  std::vector<std::string_view> cells;
  std::ranges::copy_if(row.cells, std::back_inserter(cells), is_filled);
  return cells;
}

size_t first_column(const Row& row) {
  return std::ranges::find_if(row.cells, is_filled) - row.cells.begin();
}

bool looks_like_data(const Row& row) {
  return std::ranges::any_of(row.cells, [](auto cell) { return look_of(cell) == Look::value; });
}

bool holds_figures(Rows rows, size_t column) {
  ptrdiff_t lead = 0;
  for (const Row& row : rows) {
    if (const std::string_view cell = row.cell(column); !cell.empty()) {
      lead += looks_like_name(cell) ? -1 : 1;
    }
  }
  return lead > 0;
}

size_t filled(const Row& row) {
  return std::count_if(row.cells.begin(), row.cells.end(), is_filled);
}

bool repeats_a_name(const Row& row) {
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
         !values::equal_ignoring_case(cell.substr(0, 3), "no ") && is_among(last, words);
}

bool has_only_names(const Row& row) {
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
  return (is_usual_name(cell) && !may_be_person) || is_among(cell, words);
}

bool names_values(Rows rows, size_t index) {
  if (looks_like_data(rows[index])) {
    return false;
  }
  for (size_t column = 0; column < rows[index].cells.size(); ++column) {
    const Look name = look_of(rows[index].cells[column]);
    size_t values = 0;
    size_t others = 0;
    for (const Row& row : rows.subspan(index + 1)) {
      const Look kind = look_of(row.cell(column));
      if (kind != Look::empty) {
        ++(kind == Look::name || kind == name ? others : values);
      }
    }
    if (name != Look::empty && values > others) {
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
    const auto is_name = [&](const Row& row) { return looks_like_name(row.cell(column)); };
    const auto is_value = [&](const Row& row) {
      return is_filled(row.cell(column)) && !is_name(row);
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

} // namespace assay::grid
