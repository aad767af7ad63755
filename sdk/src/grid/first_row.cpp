#include "first_row.hpp"

#include "signs.hpp"

#include <algorithm>
#include <string>

namespace assay::grid {
namespace {

using Texts = std::vector<std::string_view>;
using values::is_digit;

bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_small(char byte) { return byte >= 'a' && byte <= 'z'; }
bool has_digit(std::string_view cell) { return std::ranges::any_of(cell, is_digit); }

char class_of(char byte) {
  return is_digit(byte) ? '9' : is_capital(byte) ? 'A' : is_small(byte) ? 'a' : byte;
}

// "AB-1234" gives "AA-9". Numbers may have any length.
std::string shape_of(std::string_view cell) {
  std::string shape;
  for (const char byte : cell) {
    if (!is_digit(byte) || !shape.ends_with('9')) {
      shape += class_of(byte);
    }
  }
  return shape;
}

// As two hashes or UUIDs: of one length, with their marks in the same places.
bool has_same_frame(std::string_view left, std::string_view right) {
  constexpr size_t shortest = 6;
  const auto is_mark = [](char byte) {
    return !is_digit(byte) && !is_capital(byte) && !is_small(byte);
  };
  return left.size() >= shortest && std::ranges::count_if(left, is_digit) > 1 && has_digit(right) &&
         std::ranges::equal(left, right, [&](char one, char other) {
           return one == other || (!is_mark(one) && !is_mark(other));
         });
}

std::string_view stem_of(std::string_view cell) {
  return cell.substr(0, cell.find_first_of(digits));
}

template <typename Test> bool most(const Texts& cells, Test test) {
  return std::ranges::count_if(cells, test) * 5 >= std::ssize(cells) * 4;
}

// As "line1" beside "line2".
bool is_in_series(const Row& row, size_t column) {
  const std::string_view cell = row.cells[column];
  const auto is_sibling = [&](std::string_view other) {
    return other != cell && has_digit(other) && stem_of(other) == stem_of(cell);
  };
  return is_sibling(row.cell(column - 1)) || is_sibling(row.cell(column + 1));
}

bool shares_a_shape(const Row& row, size_t column, const Texts& below, bool has_small) {
  const std::string_view cell = row.cells[column];
  const auto is_link = [](std::string_view text) {
    return text.starts_with('/') || text.starts_with("www.") || text.find("://") != npos;
  };
  const auto starts_with_digit = [](std::string_view text) { return is_digit(text[0]); };
  if (is_link(cell) ? most(below, is_link)
                    : starts_with_digit(cell) && most(below, starts_with_digit)) {
    return true;
  }
  const std::string shape = shape_of(cell);
  const auto has_shape = [&](std::string_view other) { return shape_of(other) == shape; };
  if (!has_digit(cell)) {
    return has_small && cell.size() > 1 && below.size() > 1 &&
           std::ranges::all_of(cell, is_capital) && std::ranges::all_of(below, has_shape);
  }
  const bool has_own_stem =
      below.size() > 1 && stem_of(cell) != stem_of(below[0]) &&
      std::ranges::all_of(below, [&](auto other) { return stem_of(other) == stem_of(below[0]); });
  return !has_own_stem && !is_in_series(row, column) &&
         most(below, [&](auto other) { return has_shape(other) || has_same_frame(cell, other); });
}

// Whether all the cells below are alike in a way that this one is not.
bool stands_out(std::string_view cell, const Texts& below) {
  const auto style = [](std::string_view text) {
    const char first = class_of(text[0]);
    return std::pair(first == 'a' || first == '9' ? first : 'A', has_digit(text));
  };
  return below.size() > 1 && style(cell) != style(below[0]) &&
         std::ranges::all_of(below, [&](auto other) { return style(other) == style(below[0]); });
}

// Above 0 if the column speaks for data, below 0 if for a header.
int weigh_column(Rows rows, size_t column, const std::vector<bool>& is_copy, bool has_small) {
  const std::string_view cell = rows[0].cells[column];
  Texts below;
  bool has_gaps = false;
  for (size_t index = 1; index < rows.size(); ++index) {
    if (const std::string_view other = rows[index].cell(column); !is_copy[index]) {
      has_gaps = has_gaps || other.empty();
      below.insert(below.end(), other.empty() ? 0 : 1, other);
    }
  }
  if (cell.empty() || below.empty()) {
    return 0;
  }
  const auto recurrences = std::ranges::count(below, cell);
  if (is_known_name(cell)) {
    return recurrences > 1 && rows[0].cells.size() > 1 ? 0 : -2;
  }
  // A form's tick box is exported as its own name, or nothing.
  if (recurrences > 0) {
    return has_gaps && recurrences == std::ssize(below) ? 0 : 2;
  }
  if (shares_a_shape(rows[0], column, below, has_small)) {
    return 2;
  }
  return stands_out(cell, below) ? -1 : 0;
}

} // namespace

bool looks_like_first_data_row(Rows rows) {
  const Texts& first = rows[0].cells;
  for (size_t column = 0; rows.size() > 1 && column < first.size(); ++column) {
    if (look_of(first[column]) == Look::period && look_of(rows[1].cell(column)) == Look::period) {
      return true;
    }
  }
  if (looks_like_data(rows[0])) {
    return true;
  }
  if (names_values(rows, 0)) {
    return false;
  }
  // Files that were joined repeat their header, perhaps after a byte order mark.
  std::vector<bool> is_copy;
  for (const Row& row : rows) {
    is_copy.push_back(
        first.size() > 1 && row.cells.size() > 1 && row.cells[0].find(first[0]) != npos &&
        std::equal(first.begin() + 1, first.end(), row.cells.begin() + 1, row.cells.end()));
  }
  const bool has_small =
      std::ranges::any_of(first, [](auto cell) { return std::ranges::any_of(cell, is_small); });
  int weight = 0;
  for (size_t column = 0; column < first.size(); ++column) {
    weight += weigh_column(rows, column, is_copy, has_small);
  }
  return weight > 0;
}

} // namespace assay::grid
