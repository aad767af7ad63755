#include "contracts/query_check.hpp"

#include "base/text.hpp"
#include "os/system.hpp"
#include "schema/decimal.hpp"
#include "sql/sql_text.hpp"

#include <assay/values/moment.hpp>

namespace assay::contracts {
namespace {

// In seconds. A day's data may be from its last moment. Nothing if it is further ahead than a time
// zone explains.
std::optional<double> age_of(const std::string& column, const std::string& newest) {
  constexpr int64_t day = 86400;
  const auto date = values::iso_date(newest);
  const auto moment = date ? date : values::iso_datetime(newest);
  if (!moment) {
    fail("the freshness of `{}` is unknown, as it is not read as dates or times; mend its cells, "
         "or set `read.date_order`",
         column);
  }
  const int64_t now = os::now_ns() / 1'000'000'000;
  if (moment->seconds > now + day) {
    return std::nullopt;
  }
  return static_cast<double>(now - moment->seconds - (date ? day : 0));
}

} // namespace

QueryCheck QueryCheck::of_row_count(Bound bound) {
  return {.kind = Kind::row_count,
          .sql = fmt::format("SELECT count(*) FROM {}", own_table),
          .bound = std::move(bound)};
}

QueryCheck QueryCheck::of_freshness(const std::string& column, double most_seconds) {
  // In DuckDB, which orders a database's times as times, however they are spelled. A time in the
  // future says nothing of freshness, and is returned only if there is no other.
  return {.kind = Kind::freshness,
          .sql =
              fmt::format("SELECT coalesce(max({0}) FILTER (WHERE TRY_CAST({0} AS TIMESTAMPTZ) <= "
                          "now() + INTERVAL 24 HOUR), max({0})) FROM {1}",
                          sql::quote_identifier(column), own_table),
          .field = column,
          .dialect = "duckdb",
          .bound = {.limits = {{Bound::Relation::at_most, most_seconds}}}};
}

void QueryCheck::ask_server_for_freshness() {
  sql = fmt::format("SELECT coalesce(max({0}) FILTER (WHERE {0} <= now() + INTERVAL '24' HOUR), "
                    "max({0})) FROM {1}",
                    sql::quote_identifier(field), own_table);
  dialect.clear();
}

std::string QueryCheck::shown_sql() const {
  std::string shown(trim(sql));
  for (size_t found = 0; (found = shown.find(own_table, found)) != std::string::npos;) {
    shown.replace(found, own_table.size(), "data");
  }
  return shown;
}

std::string QueryCheck::statement() const {
  if (kind == Kind::freshness) {
    return fmt::format("may be at most {} old", duration_text(bound.limits.front().value));
  }
  const std::string subject = message.empty() ? shown_sql() : message;
  return fmt::format("{} must be {}", kind == Kind::row_count ? "the number of rows" : subject,
                     bound.description());
}

std::pair<Finding, bool> QueryCheck::judge(const Json& value) const {
  Finding finding{.severity = severity(), .code = "contract.freshness"};
  if (kind == Kind::freshness) {
    if (value.is_null()) {
      finding.message = fmt::format("`{}` has no value to tell its freshness by", field);
      return {finding, false};
    }
    const std::optional<double> since = age_of(field, value.text());
    if (!since) {
      finding.message =
          fmt::format("every `{}` lies in the future, so none shows freshness", field);
      return {finding, false};
    }
    const double age = std::max(*since, 0.0);
    finding.message = fmt::format("the newest `{}` is {} old, and may be at most {}", field,
                                  duration_text(age), duration_text(bound.limits[0].value));
    return {finding, bound.admits(age)};
  }
  // A decimal or a long integer may come as text.
  const double number =
      value.is_bool() ? static_cast<double>(value.is_true()) : schema::nearest_double(value.text());
  if (!value.is_bool() && (value.text().empty() || value.text().find_first_not_of(
                                                       "0123456789.+-eE") != std::string::npos)) {
    fail("the query for a measure must return a number that is not masked: {}", shown_sql());
  }
  const bool counts_rows = kind == Kind::row_count;
  finding.code = counts_rows ? "contract.row-count" : "contract.measure";
  finding.message = counts_rows ? fmt::format("the table has {}, and must have {}",
                                              counted(value.count(), "row"), bound.description())
                                : fmt::format("{}: the query gives {}, and must give {}",
                                              message.empty() ? shown_sql() : message, number,
                                              bound.description());
  return {finding, bound.admits(number)};
}

} // namespace assay::contracts
