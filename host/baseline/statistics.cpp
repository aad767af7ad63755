#include "baseline/statistics.hpp"

#include "diff/runner.hpp"

#include <assay/values/dates.hpp>

#include <algorithm>
#include <cmath>

namespace assay::baseline {
namespace {

using tables::Column;
using tables::ColumnType;
using tables::Value;

constexpr size_t longest_category = 80;

// The rows that have each entry.
std::vector<uint32_t> counts_of(const Column& column) {
  std::vector<uint32_t> counts(column.entry_count());
  column.with_codes([&](auto codes) {
    for (const auto code : codes) {
      ++counts[code];
    }
  });
  return counts;
}

Json of_numbers(const Column& column) {
  const std::vector<uint32_t> counts = counts_of(column);
  const auto for_each_number = [&](auto visit) {
    for (uint32_t code = 1; code < counts.size(); ++code) {
      if (const Value value = column.entry(code);
          value.is_number() && std::isfinite(value.number())) {
        visit(value.number(), static_cast<long double>(counts[code]));
      }
    }
  };
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  long double total = 0;
  long double sum = 0;
  for_each_number([&](double number, long double count) {
    least = std::min(least, number);
    greatest = std::max(greatest, number);
    total += count;
    sum += number * count;
  });
  if (total == 0) {
    return {};
  }
  const long double mean = sum / total;
  long double squares = 0;
  for_each_number([&](double number, long double count) {
    squares += (number - mean) * (number - mean) * count;
  });
  return number_statistics({.count = static_cast<uint64_t>(total),
                            .distinct = column.distinct_count(),
                            .is_unique_integer = column.type() == ColumnType::integer &&
                                                 column.distinct_count() == column.rows(),
                            .least = least,
                            .greatest = greatest,
                            .mean = static_cast<double>(mean),
                            .deviation = static_cast<double>(std::sqrt(squares / total))});
}

Json of_dates(const Column& column) {
  std::string least;
  std::string greatest;
  for (uint32_t code = 1; code < column.entry_count(); ++code) {
    const std::string_view text = column.entry(code).text;
    const std::string_view start = text.substr(0, least.size());
    if (!least.empty() && start >= least && start <= greatest) {
      continue;
    }
    const auto date = values::WrittenDate::read(text);
    if (!date || !date->is_iso()) {
      continue;
    }
    if (const auto day = date->day({})) {
      least = least.empty() ? day->iso_text() : std::min(least, day->iso_text());
      greatest = std::max(greatest, day->iso_text());
    }
  }
  if (least.empty()) {
    return {};
  }
  return Json::object({{"distinct", column.distinct_count()}, {"min", least}, {"max", greatest}});
}

Json of_categories(const Column& column) {
  if (column.info().span_count > 0 || column.info().has_masked_keys) {
    return {};
  }
  if (column.holds(Value::Kind::blob)) {
    return Json::object({{"distinct", column.distinct_count()}});
  }
  return label_statistics(column.distinct_count(), column.rows() - column.null_count(), [&] {
    const std::vector<uint32_t> counts = counts_of(column);
    LabelCounts labels;
    for (uint32_t code = 1; code < counts.size(); ++code) {
      const Value value = column.entry(code);
      const bool is_flag = column.type() == ColumnType::boolean && value.is_number();
      labels[is_flag ? Json(value.integer != 0).dump() : canonical_text(value)] += counts[code];
    }
    return labels;
  });
}

Json of_values(const Column& column) {
  switch (column.type()) {
  case ColumnType::integer:
  case ColumnType::real:
    return of_numbers(column);
  case ColumnType::date:
  case ColumnType::datetime:
    return of_dates(column);
  case ColumnType::boolean:
  case ColumnType::text:
    return of_categories(column);
  default:
    return {};
  }
}

Json::Array statistics_of(JobContext& context, const tables::LoadedTable& loaded) {
  const tables::Table table(loaded);
  Json::Array all;
  for (const Column& column : table.columns()) {
    context.progress();
    Json& found = all.emplace_back(Json::object());
    if (!column.is_masked()) {
      if (column.info().odd_count > 0) {
        found.set("odd", column.info().odd_count);
      }
      found.update(of_values(column));
    }
  }
  return all;
}

const Job statistics_job{"baseline statistics", statistics_of};

} // namespace

Json number_statistics(const Numbers& numbers) {
  Json found = Json::object({{"distinct", numbers.distinct},
                             {"min", numbers.least},
                             {"max", numbers.greatest},
                             {"mean", numbers.mean},
                             {"deviation", numbers.deviation}});
  // It numbers the rows, with few gaps.
  if (numbers.is_unique_integer &&
      numbers.greatest - numbers.least < 1.5 * static_cast<double>(numbers.count)) {
    found.set("counter", true);
  }
  return found;
}

// A value that only one row has is no category, and is never kept.
Json label_statistics(uint64_t distinct, uint64_t filled,
                      const std::function<LabelCounts()>& counts) {
  Json found = Json::object({{"distinct", distinct}});
  if (distinct > most_categories || filled < 2 * distinct) {
    return found;
  }
  Json& categories = found.set("categories", Json::object());
  for (const auto& [label, count] : counts()) {
    if (count > 1 && label.size() <= longest_category) {
      categories.set(label, count);
    }
  }
  return found;
}

void add_statistics(const Runner& runner, const tables::LoadedTable& table, Json& outline) {
  Json::Array all = runner.run(statistics_job, table);
  for (size_t index = 0; Json & column : outline.slot("columns").items()) {
    column.update(std::move(all.at(index++)));
  }
}

} // namespace assay::baseline
