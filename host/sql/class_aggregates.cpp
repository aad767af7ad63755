#include "sql/class_aggregates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::sql {
namespace {

// Many rows are put in order faster by a bit for each than by a sort.
void sort_rows(Rows& rows, size_t row_count) {
  constexpr size_t bits = 64;
  const size_t words = row_count / bits + 1;
  if (rows.size() * 16 < words) {
    std::ranges::sort(rows);
    return;
  }
  std::vector<uint64_t> present(words);
  for (const uint32_t row : rows) {
    present[row / bits] |= uint64_t{1} << (row % bits);
  }
  uint32_t* next = rows.data();
  for (size_t index = 0; index < words; ++index) {
    for (uint64_t word = present[index]; word != 0; word &= word - 1) {
      *next++ = index * bits + static_cast<size_t>(std::countr_zero(word));
    }
  }
}

} // namespace

ClassAggregates::ClassAggregates(Classes classes, std::vector<Aggregate> aggregates)
    : classes_(std::move(classes)) {
  for (Aggregate& aggregate : aggregates) {
    works_.push_back({std::move(aggregate)});
  }
}

uint32_t ClassAggregates::class_led_by(int64_t rowid) const {
  const uint32_t own = classes_.of_row.at(rowid - 1);
  return classes_.first_rows[own] == rowid - 1 ? own : 0;
}

template <typename Use> void ClassAggregates::each_block(Measure& measure, Use use) const {
  const size_t rows = classes_.of_row.size();
  for (size_t first = 0; first < rows; first += Measure::block_rows) {
    use(first, measure.evaluate(first, std::min(Measure::block_rows, rows - first)));
  }
}

const Buckets& ClassAggregates::members() {
  return members_ ? *members_ : members_.emplace(classes_.of_row, classes_.first_rows.size());
}

Rows ClassAggregates::rows_in_order(const std::vector<uint32_t>& group) {
  Rows rows;
  for (const uint32_t member : group) {
    const std::span<const uint32_t> own = members()[member];
    rows.insert(rows.end(), own.begin(), own.end());
  }
  if (group.size() > 1) {
    sort_rows(rows, classes_.of_row.size());
  }
  return rows;
}

// In the order of the rows, and without NULL.
std::vector<double> ClassAggregates::numbers_of(Work& work, const std::vector<uint32_t>& group) {
  if (work.values.empty()) {
    work.values.reserve(classes_.of_row.size());
    each_block(*work.call.measure, [&](size_t, std::span<const double> values) {
      work.values.insert(work.values.end(), values.begin(), values.end());
    });
  }
  const Rows rows = rows_in_order(group);
  std::vector<double> numbers(rows.size());
  std::ranges::transform(rows, numbers.begin(), [&](size_t row) { return work.values[row]; });
  std::erase_if(numbers, [](double number) { return std::isnan(number); });
  return numbers;
}

void ClassAggregates::total_classes(Work& work) const {
  work.totals.resize(classes_.first_rows.size());
  Total* totals = work.totals.data();
  if (!work.call.measure) {
    for (const uint32_t member : classes_.of_row) {
      ++totals[member].count;
    }
    return;
  }
  each_block(*work.call.measure, [&](size_t first, std::span<const double> values) {
    for (const uint32_t* member = &classes_.of_row[first]; const double value : values) {
      if (Total& total = totals[*member++]; !std::isnan(value)) {
        total.sum += value;
        ++total.count;
      }
    }
  });
}

int64_t ClassAggregates::count_distinct(Work& work, const std::vector<uint32_t>& group) {
  work.met_in.resize(work.call.distinct->entry_count());
  const uint64_t now = ++work.counts;
  work.met_in[0] = now; // NULL does not count
  int64_t count = 0;
  work.call.distinct->with_codes([&](auto codes) {
    for (const uint32_t member : group) {
      for (const uint32_t row : members()[member]) {
        count += std::exchange(work.met_in[codes[row]], now) != now ? 1 : 0;
      }
    }
  });
  return count;
}

Value ClassAggregates::result(size_t index, const std::vector<uint32_t>& group) {
  Work& work = works_.at(index);
  const std::string& function = work.call.function;
  if (work.call.distinct != nullptr) {
    return Value::of(count_distinct(work, group));
  }
  if (const Statistic statistic = statistic_named(function)) {
    const std::optional<double> figure = statistic(numbers_of(work, group));
    return figure ? Value::of(*figure) : Value();
  }
  if (work.totals.empty()) {
    total_classes(work);
  }
  Total total;
  for (const uint32_t member : group) {
    total.sum += work.totals[member].sum;
    total.count += work.totals[member].count;
  }
  if (function == "count") {
    return Value::of(total.count);
  }
  if (total.count == 0) {
    return {};
  }
  const bool is_integer = work.call.measure->is_integer();
  if (!is_integer && group.size() > 1) {
    const std::vector<double> numbers = numbers_of(work, group);
    total.sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  }
  if (function == "avg") {
    return Value::of(total.sum / static_cast<double>(total.count));
  }
  return function == "sum" && is_integer ? Value::of(static_cast<int64_t>(total.sum))
                                         : Value::of(total.sum);
}

} // namespace assay::sql
