#include "baseline/server_tables.hpp"

#include "base/sha256.hpp"
#include "baseline/statistics.hpp"
#include "diff/table_set.hpp"
#include "pushdown/figures.hpp"
#include "schema/decimal.hpp"

#include <assay/values/dates.hpp>

namespace assay::baseline {
namespace {

using pushdown::ColumnFigures;
using tables::ColumnType;

static_assert(most_categories <= pushdown::most_frequent);

// A server adds in any order, so the last digits of a sum differ from one run to the next.
double steady(double number) { return schema::nearest_double(fmt::format("{:.10g}", number)); }

Json statistics_of(const ColumnFigures& figures, uint64_t rows) {
  const pushdown::ServerColumn& column = *figures.column;
  if (figures.type == ColumnType::boolean || figures.type == ColumnType::text) {
    LabelCounts counts;
    for (const auto& [label, count] : figures.frequent) {
      counts[label] = count;
    }
    return figures.span_count > 0 || column.is_hidden()
               ? Json()
               : label_statistics(figures.distinct, figures.filled, [&] { return counts; });
  }
  if (column.is_text() || !figures.least || !figures.greatest) {
    return {};
  }
  const double least = position_of(column, *figures.least);
  const double greatest = position_of(column, *figures.greatest);
  if (column.is_moment()) {
    const auto day = [](double serial) {
      return values::Day::from_serial(static_cast<int>(serial)).iso_text();
    };
    return Json::object(
        {{"distinct", figures.distinct}, {"min", day(least)}, {"max", day(greatest)}});
  }
  // An estimate may fall this far short of a count of unique values.
  const uint64_t slack = figures.approximate.empty() ? 0 : rows / 10;
  return number_statistics({.count = figures.filled - figures.odd,
                            .distinct = figures.distinct,
                            .is_unique_integer = figures.type == ColumnType::integer &&
                                                 figures.filled == rows &&
                                                 figures.distinct + slack >= rows,
                            .least = least,
                            .greatest = greatest,
                            .mean = steady(figures.mean.value_or(0)),
                            .deviation = steady(figures.deviation.value_or(0))});
}

Json outline_of(JobContext& context, const pushdown::Linked<uint32_t>& job) {
  const pushdown::Link link(context, job.remote);
  const pushdown::ServerTable table(link, job.request);
  const pushdown::TableFigures all = figures_of(link, table, pushdown::Purpose::baseline);
  Json::Array columns;
  for (const ColumnFigures& figures : all.columns) {
    const tables::ColumnName& outline = *figures.column->outline;
    Json& column =
        columns.emplace_back(describe_column({.name = outline.name,
                                              .type = figures.type,
                                              .masked = figures.column->is_masked(),
                                              .null_count = all.rows - figures.filled,
                                              .declared_type = outline.declared.value().type}));
    if (figures.odd > 0) {
      column.set("odd", figures.odd);
    }
    if (column.update(statistics_of(figures, all.rows));
        column.has("distinct") && !figures.approximate.empty()) {
      column.set("approximate", Json::array({"distinct"}));
    }
  }
  return Json::object({{"name", table.name}, {"rows", all.rows}, {"columns", std::move(columns)}});
}

const pushdown::LinkedJob<uint32_t, Json> outline_job{"server baseline", outline_of};

} // namespace

Baseline record(Host& host, Control& control, const Source& server) {
  pushdown::Connection connection(host, control, server);
  Baseline baseline;
  for (const uint32_t table : connection.tables_meant({})) {
    Json outline = connection.run(outline_job, table);
    Sha256 hash;
    hash.add(outline.dump_bytes());
    baseline.files.push_back(Json::object({{"path", connection.tables()[table]},
                                           {"sha256", hash.hex()},
                                           {"format", server.type},
                                           {"verdict", verdict_name(Verdict::valid)},
                                           {"tables", Json::array({std::move(outline)})}}));
  }
  return baseline;
}

} // namespace assay::baseline
