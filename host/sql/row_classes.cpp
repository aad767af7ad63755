#include "sql/row_classes.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace assay::sql {
namespace {

constexpr uint64_t largest_direct_table = uint64_t{1} << 22U;
constexpr uint32_t unseen = UINT32_MAX;

// `slot` gives the new number of a pair of a class and a code.
template <typename Slot>
bool split(Classes& classes, const tables::Column& column, size_t limit, Slot slot) {
  classes.first_rows.resize(1);
  slot(0) = 0;
  return column.with_codes([&, width = uint64_t{column.entry_count()}](auto codes) {
    for (uint32_t row = 0; uint32_t & own : classes.of_row) {
      uint32_t& number = slot((own * width + codes[row]) * static_cast<uint64_t>(own != 0));
      if (number == unseen) [[unlikely]] {
        if (classes.first_rows.size() > limit) {
          return false;
        }
        number = static_cast<uint32_t>(classes.first_rows.size());
        classes.first_rows.push_back(uint32_t{row});
      }
      own = number;
      ++row;
    }
    return true;
  });
}

} // namespace

Rows Classes::rows_left() const {
  Rows rows;
  for (uint32_t row = 0; row < of_row.size(); ++row) {
    if (of_row[row] != 0) {
      rows.push_back(row);
    }
  }
  return rows;
}

Rows Classes::one_row_of_each(const tables::Column& column) const {
  std::vector<uint8_t> is_new(column.entry_count(), 1);
  Rows rows;
  column.with_codes([&](auto codes) {
    for (uint32_t row = 0; row < codes.size(); ++row) {
      if ((is_new[codes[row]] & of_row[row]) != 0) {
        is_new[codes[row]] = 0;
        rows.push_back(uint32_t{row});
      }
    }
  });
  return rows;
}

void Classes::keep_alike(const tables::Column& column, const Rows& kept) {
  std::vector<uint8_t> stays(column.entry_count());
  column.with_codes([&](auto codes) {
    for (const uint32_t row : kept) {
      stays[codes[row]] = 1;
    }
    for (size_t row = 0; row < codes.size(); ++row) {
      of_row[row] &= stays[codes[row]];
    }
  });
  first_rows.resize(1);
  if (const auto first = std::ranges::find(of_row, 1); first != of_row.end()) {
    first_rows.push_back(first - of_row.begin());
  }
}

bool Classes::split_by(const tables::Column& column, size_t limit) {
  const uint64_t width = column.entry_count();
  if (const uint64_t pairs = first_rows.size() * width; pairs <= largest_direct_table + width) {
    std::vector<uint32_t> numbers(pairs, unseen);
    return split(*this, column, limit,
                 [all = numbers.data()](uint64_t pair) -> uint32_t& { return all[pair]; });
  }
  std::unordered_map<uint64_t, uint32_t> numbers;
  return split(*this, column, limit / 4, [&](uint64_t pair) -> uint32_t& {
    return numbers.try_emplace(pair, unseen).first->second;
  });
}

Rows Classes::extreme_rows(const SortKey& key) const {
  const tables::Column& column = *key.column;
  std::vector<uint32_t> places(column.entry_count());
  std::iota(places.begin(), places.end(), 0);
  rank_codes(key, places);
  places[0] = unseen;
  std::vector<uint32_t> best(first_rows.size(), unseen);
  Rows rows(first_rows.size(), unseen);
  column.with_codes([&](auto codes) {
    for (uint32_t row = 0; row < codes.size(); ++row) {
      if (const uint32_t own = of_row[row]; places[codes[row]] < best[own]) {
        best[own] = places[codes[row]];
        rows[own] = row;
      }
    }
  });
  rows[0] = unseen;
  std::erase(rows, unseen);
  return rows;
}

} // namespace assay::sql
