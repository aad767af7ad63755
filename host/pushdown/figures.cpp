#include "pushdown/figures.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "masks/cell_masker.hpp"
#include "schema/decimal.hpp"

#include <assay/values/dates.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::pushdown {
namespace {

using tables::ColumnType;
using Histogram = tables::Distribution::Histogram;
using Type = ServerColumn::Type;

// A column's figures are estimated if it has more cells and more distinct values than these.
constexpr uint64_t most_exact_cells = 1'000'000;
constexpr uint64_t most_exact_values = 50'000;
constexpr double sampled_cells = 100'000;
// Masks may merge and reorder texts, so this many are fetched to rank them as they are shown.
constexpr uint64_t most_scanned_values = 1000;

// The aggregates of the first scan, for each column.
enum Total : uint8_t {
  filled,
  in_range,
  least,
  greatest,
  sum,
  deviation,
  fractions,
  estimate,
  end
};

double real_in(const Datum& datum) { return datum ? schema::nearest_double(*datum) : 0; }

std::string spelled(const ServerColumn& column, const Datum& datum) {
  std::string spelling;
  column.cell(datum, spelling);
  return spelling;
}

// Of a value that is not NULL.
std::string is_in_range(const ServerColumn& column) {
  return column.type == Type::real
             ? fmt::format("abs({}) <= {}", column.value, std::numeric_limits<double>::max())
             : column.is_ordinary();
}

// The test costs much, and most columns have no value that fails it.
std::string is_in_range(const ColumnFigures& figures) {
  return figures.odd == 0 ? always : is_in_range(*figures.column);
}

std::array<std::string, end> totals_for(const ServerColumn& column, Purpose purpose) {
  std::array<std::string, end> totals;
  totals.fill("0");
  const std::string& value = column.value;
  totals[filled] = fmt::format("count({})", value);
  if (column.dialect->has("distinct_estimate") && column.type != Type::boolean) {
    totals[estimate] = column.dialect->write("distinct_estimate", {value});
  }
  if (column.is_hidden()) {
    return totals;
  }
  const std::string ordinary = only_if(is_in_range(column), value);
  totals[in_range] = fmt::format("count({})", ordinary);
  totals[least] = fmt::format("min({})", ordinary);
  totals[greatest] = fmt::format("max({})", ordinary);
  if (column.is_number()) {
    // A sum of integers may overflow, and a mean of decimals be rounded to their scale.
    totals[sum] = column.type == Type::integer
                      ? fmt::format("avg({0}) * count({0})", value)
                      : fmt::format("sum({})", only_if(is_in_range(column), column.measure()));
  }
  if (column.is_number() && purpose == Purpose::baseline) {
    totals[deviation] =
        fmt::format("stddev_pop({})", only_if(column.is_ordinary(), column.measure()));
  }
  if (!column.outline->stored_type) {
    totals[fractions] = count_if(fmt::format("{0} <> floor({0})", value));
  }
  return totals;
}

ColumnType type_of(const ServerColumn& column, Row totals) {
  using enum sdk::DataType::Kind;
  const sdk::DataType stored = column.outline->stored_type.value_or(sdk::DataType{decimal});
  switch (column.is_hidden() ? text : stored.kind) {
  case boolean:
    return ColumnType::boolean;
  case integer:
  case unsigned_integer:
    return ColumnType::integer;
  case decimal:
    return stored.scale == 0 && count_in(totals[fractions]) == 0 &&
                   tables::is_whole(real_in(totals[least])) &&
                   tables::is_whole(real_in(totals[greatest]))
               ? ColumnType::integer
               : ColumnType::real;
  case real:
    return ColumnType::real;
  case date:
    return ColumnType::date;
  case timestamp:
    return ColumnType::datetime;
  case time:
    return ColumnType::time;
  case duration:
    return ColumnType::duration;
  case json:
    return ColumnType::json;
  default:
    return ColumnType::text;
  }
}

// Takes the figures that need a column's rows grouped by value.
class ValueCounter {
public:
  ValueCounter(const Link& link, const ServerTable& table, Row totals, ColumnFigures& figures)
      : link_(link), table_(table), column_(*figures.column), figures_(figures),
        masker_(link.context().mask().for_file(link.remote().name), column_.outline->mask),
        is_scanned_(column_.type >= Type::text &&
                    column_.outline->mask.extent == ColumnMask::Extent::spans),
        is_estimated_(figures.filled > most_exact_cells &&
                      count_in(totals[estimate]) > most_exact_values),
        share_(is_estimated_ ? sampled_cells / static_cast<double>(figures.filled) : 1) {
    if (is_estimated_) {
      figures.distinct = std::min(count_in(totals[estimate]), figures.filled);
      doubt("distinct");
    }
  }

  void count_hidden() {
    if (!is_estimated_) {
      figures_.distinct =
          count_in(link_.only_row(fmt::format("SELECT count(*) FROM ({}) g", groups())).front());
    }
    // Texts that differ only in case or spacing have one token.
    if (column_.outline->mask.has_tokens && column_.is_text() && figures_.distinct > 1) {
      doubt("distinct");
    }
  }

  void count(bool with_quartiles) {
    const uint64_t most = is_scanned_ ? most_scanned_values : most_frequent;
    uint64_t distinct = 0;
    uint64_t total = 0;
    link_.each_row(statement(most, with_quartiles), [&](Row row) {
      const std::string value = spelled(column_, row[0]);
      if (distinct = count_in(row[2]); count_in(row[3]) <= most) {
        add_frequent(value, count_in(row[1]));
      }
      if (with_quartiles && count_in(row[4]) > 0) {
        positions_[count_in(row[5])] = position_of(column_, value);
        total = count_in(row[6]);
      }
    });
    const bool has_all = !is_estimated_ && distinct <= most;
    if (!is_estimated_) {
      figures_.distinct = has_all ? rows_by_value_.size() : distinct;
    }
    if (is_scanned_) {
      mask_range(has_all);
    }
    rank_frequent(has_all);
    if (total > 0) {
      take_quartiles(total);
    }
  }

private:
  void doubt(const char* figure) {
    if (!contains(figures_.approximate, figure)) {
      figures_.approximate.emplace_back(figure);
    }
  }

  // Each value `v` has `n` rows, of which `m` are in the range.
  std::string groups() const {
    return fmt::format("SELECT v, count(*) AS n, count(o) AS m FROM (SELECT {0} AS v, {1} AS o "
                       "FROM {2} WHERE {3}) "
                       "s GROUP BY v",
                       column_.value, only_if(is_in_range(figures_), "1"), table_.sql_name,
                       all_of({is_estimated_ ? fmt::format("random() < {:e}", share_) : always,
                               column_.value + " IS NOT NULL"}));
  }

  // Gives the most frequent values, and those beside each quartile.
  std::string statement(uint64_t most, bool with_quartiles) const {
    const char* ranks = ", m, sum(m) OVER (ORDER BY v) AS upto, sum(m) OVER () AS total";
    std::vector<std::string> wanted{fmt::format("r <= {}", most)};
    for (int quarter = 1; with_quartiles && quarter <= 3; ++quarter) {
      wanted.push_back(
          fmt::format("{} * total BETWEEN 4 * (upto - m - 1) AND 4 * (upto + 1)", quarter));
    }
    return fmt::format(
        "SELECT * FROM (SELECT v, n, count(*) OVER () AS d, row_number() OVER (ORDER "
        "BY n DESC, v) AS r{} FROM ({}) g) w WHERE {} ORDER BY r",
        with_quartiles ? ranks : "", groups(), any_of(wanted));
  }

  void add_frequent(std::string value, uint64_t rows) {
    constexpr size_t longest_kept = 256;
    const uint64_t spans = masker_.span_count();
    if (std::string hidden; is_scanned_ && masker_.hide(value, hidden)) {
      value = hidden;
      figures_.span_count += std::max<uint64_t>(masker_.span_count() - spans, 1) * rows;
    }
    if (value.size() > longest_kept) {
      value = fmt::format("{}{:x}", cut_to_bytes(value, longest_kept), quick_hash(value));
    }
    rows_by_value_[value] += rows;
    fewest_rows_ = rows;
  }

  // The server has ordered the texts by what masks hide in them, which must not show.
  void mask_range(bool has_all) {
    if (has_all && !rows_by_value_.empty()) {
      figures_.least = rows_by_value_.begin()->first;
      figures_.greatest = rows_by_value_.rbegin()->first;
      return;
    }
    std::string hidden;
    for (const Datum& bound : {figures_.least, figures_.greatest}) {
      figures_.span_count += bound && masker_.hide(*bound, hidden) ? 1 : 0;
    }
    if (figures_.span_count > 0) {
      figures_.least = figures_.greatest = std::nullopt;
      for (const char* figure : {"distinct", "min", "max", "top_values"}) {
        doubt(figure);
      }
    }
  }

  void rank_frequent(bool has_all) {
    // In a sample, a count below this says little.
    constexpr uint64_t fewest_sampled = 10;
    // Which of the equally frequent were fetched depends on their unmasked order.
    const uint64_t fewest = std::max(is_estimated_ ? fewest_sampled : 0,
                                     figures_.span_count > 0 && !has_all ? fewest_rows_ + 1 : 0);
    for (const auto& [value, rows] : rows_by_value_) {
      if (rows >= fewest) {
        figures_.frequent.push_back(
            {value, static_cast<uint64_t>(std::round(static_cast<double>(rows) / share_))});
      }
    }
    std::ranges::stable_sort(figures_.frequent, [&](const auto& left, const auto& right) {
      return left.rows != right.rows
                 ? left.rows > right.rows
                 : column_.is_number() && real_in(left.value) < real_in(right.value);
    });
    if (is_estimated_) {
      doubt("top_values");
    }
  }

  void take_quartiles(uint64_t total) {
    const auto ranked = [&](uint64_t rank) { return positions_.upper_bound(rank)->second; };
    if (4 * positions_.rbegin()->first <= 3 * total) {
      fail("{}: the server left out rows of its answer; try again", link_.remote().name);
    }
    figures_.quartiles = {tables::quantile_among(total, 0.25, ranked),
                          tables::quantile_among(total, 0.5, ranked),
                          tables::quantile_among(total, 0.75, ranked)};
    if (is_estimated_) {
      doubt("quantiles");
    }
  }

  const Link& link_;
  const ServerTable& table_;
  const ServerColumn& column_;
  ColumnFigures& figures_;
  CellMasker masker_;
  bool is_scanned_;
  bool is_estimated_;
  double share_; // of the rows that are grouped
  std::map<std::string, uint64_t> rows_by_value_;
  uint64_t fewest_rows_ = 0;
  std::map<uint64_t, double> positions_; // by how many cells are no greater
};

// A literal for the least value that falls in this bin or a later one.
std::string start_of_bin(const ColumnFigures& figures, const Histogram& histogram, size_t bin) {
  const double offset = histogram.bin_width * static_cast<double>(bin);
  if (figures.column->is_moment()) {
    return fmt::format(
        "DATE '{}'",
        values::Day::from_serial(static_cast<int>(histogram.from + offset)).iso_text());
  }
  if (figures.type == ColumnType::integer) {
    return fmt::format("{:.0f}", histogram.from + offset);
  }
  // By bisection, so that a value on the edge is rounded into the same bin as in a file.
  double below = histogram.from;
  double within = real_in(figures.greatest);
  for (double middle = 0;
       middle = std::midpoint(below, within), below < middle && middle < within;) {
    (histogram.bin_of(middle) < bin ? below : within) = middle;
  }
  const std::string digits = fmt::format("{}", within);
  return digits.find('e') == std::string::npos ? digits + "e0" : digits;
}

// One scan counts, for each bin, the cells from its start on.
void add_histograms(const Link& link, const ServerTable& table, TableFigures& all) {
  std::vector<std::string> counts;
  for (ColumnFigures& figures : all.columns) {
    const ServerColumn& column = *figures.column;
    if (column.is_text() || !figures.least || !figures.greatest) {
      continue;
    }
    figures.histogram =
        Histogram::over(position_of(column, *figures.least), position_of(column, *figures.greatest),
                        figures.type != ColumnType::real);
    for (size_t bin = 0; figures.histogram && bin < figures.histogram->counts.size(); ++bin) {
      const std::string is_past_start =
          bin == 0 ? column.value + " IS NOT NULL"
                   : column.measure() + " >= " + start_of_bin(figures, *figures.histogram, bin);
      counts.push_back(count_if(all_of({is_past_start, is_in_range(figures)})));
    }
  }
  const std::vector<Datum> found = aggregate(link, table.sql_name, counts);
  for (auto next = found.begin(); ColumnFigures & figures : all.columns) {
    for (size_t bin = 0; figures.histogram && bin < figures.histogram->counts.size(); ++bin) {
      std::vector<uint64_t>& bins = figures.histogram->counts;
      bins[bin] = count_in(*next++);
      if (bin > 0) {
        bins[bin - 1] -= std::min(bins[bin], bins[bin - 1]);
      }
    }
  }
}

void take_range(Row totals, Purpose purpose, ColumnFigures& figures) {
  const ServerColumn& column = *figures.column;
  const uint64_t measured = count_in(totals[in_range]);
  figures.odd = figures.filled - measured;
  if (measured == 0) {
    return;
  }
  figures.least = spelled(column, totals[least]);
  figures.greatest = spelled(column, totals[greatest]);
  if (column.is_number()) {
    figures.mean = real_in(totals[sum]) / static_cast<double>(measured);
  }
  if (column.is_number() && purpose == Purpose::baseline) {
    figures.deviation = real_in(totals[deviation]);
  }
}

} // namespace

double position_of(const ServerColumn& column, const std::string& value) {
  if (!column.is_moment()) {
    return schema::nearest_double(value);
  }
  const auto date = values::WrittenDate::read(value);
  return date ? date->day({}).value_or(values::Day::from_serial(0)).serial() : 0;
}

TableFigures figures_of(const Link& link, const ServerTable& table, Purpose purpose) {
  std::vector<std::string> aggregates{"count(*)"};
  for (const ServerColumn& column : table.columns) {
    std::ranges::move(totals_for(column, purpose), std::back_inserter(aggregates));
  }
  const std::vector<Datum> found = aggregate(link, table.sql_name, aggregates);
  TableFigures all{count_in(found.front())};
  for (const ServerColumn& column : table.columns) {
    const Row totals = Row(found).subspan(1 + all.columns.size() * end, end);
    ColumnFigures& figures = all.columns.emplace_back(
        ColumnFigures{&column, type_of(column, totals), count_in(totals[filled])});
    if (figures.filled == 0) {
      continue;
    }
    ValueCounter counter(link, table, totals, figures);
    if (column.is_hidden()) {
      counter.count_hidden();
    } else {
      take_range(totals, purpose, figures);
      counter.count(purpose == Purpose::profile && !column.is_text());
    }
  }
  if (purpose == Purpose::profile) {
    add_histograms(link, table, all);
  }
  return all;
}

} // namespace assay::pushdown
