#include "baseline/statistics.hpp"

#include "diff/runner.hpp"

#include <assay/values/dates.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::baseline {
namespace {

using tables::Column;
using tables::ColumnType;
using tables::Value;

constexpr uint64_t most_categories = 50;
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
  Json found = Json::object({{"distinct", column.distinct_count()},
                             {"min", least},
                             {"max", greatest},
                             {"mean", static_cast<double>(mean)},
                             {"deviation", static_cast<double>(std::sqrt(squares / total))}});
  // It numbers the rows, with few gaps.
  if (column.type() == ColumnType::integer && column.distinct_count() == column.rows() &&
      greatest - least < 1.5 * total) {
    found.set("counter", true);
  }
  return found;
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

// A value that only one row has is no category, and is never kept.
Json of_categories(const Column& column) {
  if (column.info().span_count > 0 || column.info().has_masked_keys) {
    return {};
  }
  Json found = Json::object({{"distinct", column.distinct_count()}});
  if (column.distinct_count() > most_categories || column.holds(Value::Kind::blob) ||
      column.rows() - column.null_count() < 2 * column.distinct_count()) {
    return found;
  }
  const std::vector<uint32_t> counts = counts_of(column);
  std::map<std::string, uint64_t> sorted;
  for (uint32_t code = 1; code < counts.size(); ++code) {
    const Value value = column.entry(code);
    if (counts[code] > 1 && value.text.size() <= longest_category) {
      const bool is_flag = column.type() == ColumnType::boolean && value.is_number();
      sorted[is_flag ? Json(value.integer != 0).dump() : canonical_text(value)] += counts[code];
    }
  }
  Json& categories = found.set("categories", Json::object());
  for (const auto& [label, count] : sorted) {
    categories.set(label, count);
  }
  return found;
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

void add_statistics(const Runner& runner, const tables::LoadedTable& table, Json& outline) {
  Json::Array all = runner.run(statistics_job, table);
  for (size_t index = 0; Json & column : outline.slot("columns").items()) {
    column.update(std::move(all.at(index++)));
  }
}

} // namespace assay::baseline
