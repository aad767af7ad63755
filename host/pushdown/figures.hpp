// What profiles and baselines need to know of a table's columns, worked out by its server. Worker
// side.
#pragma once

#include "pushdown/column.hpp"
#include "tables/distribution.hpp"

#include <array>

namespace assay::pushdown {

// All values are masked, and spelled as `ServerColumn::cell` does. A hidden column has only
// `filled` and `distinct`.
struct ColumnFigures {
  struct Frequent {
    std::string value;
    uint64_t rows;
  };

  const ServerColumn* column;
  tables::ColumnType type = tables::ColumnType::text;
  uint64_t filled = 0; // the cells that are not NULL
  uint64_t odd = 0;    // those of them that take no part in the range, such as NaN
  uint64_t distinct = 0;
  Datum least{};
  Datum greatest{};
  std::vector<Frequent> frequent{}; // the most frequent first
  uint64_t span_count = 0;          // in the values that were seen
  // Of numbers:
  std::optional<double> mean{};
  std::optional<double> deviation{};
  // Of numbers, and of days by their serial numbers:
  std::optional<std::array<double, 3>> quartiles{};
  std::optional<tables::Distribution::Histogram> histogram{};
  // By their names in a profile.
  std::vector<std::string> approximate{};
};

struct TableFigures {
  uint64_t rows = 0;
  std::vector<ColumnFigures> columns{};
};

// `frequent` is complete for a column with no more distinct values than this.
constexpr uint64_t most_frequent = 50;

// Only a profile has quartiles and histograms, and only a baseline deviations.
enum class Purpose : uint8_t { profile, baseline };

TableFigures figures_of(const Link& link, const ServerTable& table, Purpose purpose);

// A number, or the serial number of a date's day.
double position_of(const ServerColumn& column, const std::string& value);

} // namespace assay::pushdown
