#include "account.hpp"
#include "common/quoted_sql.hpp"
#include "types.hpp"
#include "views.hpp"

#include <utility>

ASSAY_MANIFEST(R"toml(
name = "postgresql"
description = "Reads the tables of a PostgreSQL server"
codes = []

[servers.postgresql]
title = "PostgreSQL"
port = 5432
schema = "public"

[servers.postgresql.sql]
text = '(CAST({0} AS text) COLLATE "C")'
text_inet = '(abbrev({0}) COLLATE "C")'
json = "to_json({0})"
length = "length({0})"
matches = "({0} ~ ('^(?:' || {1} || ')$'))"
distinct_estimate = """
64 * count(DISTINCT CASE WHEN hashtext(CAST({0} AS text)) & 63 = 0 THEN {0} END)"""
)toml");

namespace assay::postgresql {
namespace {

constexpr uint64_t catalogue_time_limit_ms = 30'000;

// A partition is read through its table, whose grants and masks then hold.
constexpr const char* tables_sql = R"(
  SELECT relname, relkind IN ('v', 'm') FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE nspname = $1 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
    AND has_any_column_privilege(pg_class.oid, 'SELECT')
  ORDER BY relname)";

constexpr const char* columns_sql = R"(
  SELECT has_column_privilege(attrelid, attnum, 'SELECT'), format_type(atttypid, atttypmod), attnotnull,
         EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)),
         (SELECT typcategory IN ('A', 'C') FROM pg_type WHERE oid = atttypid)
  FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
  ORDER BY attnum)";

constexpr const char* schema_sql = R"(
  SELECT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = $1)";

class Server {
public:
  Server(const sdk::Call& call, const assay_connection& settings) : connection_(call, settings) {}

  std::vector<sdk::ServerTable> tables() {
    std::vector<sdk::ServerTable> tables;
    connection_.read_only(catalogue_time_limit_ms, [&] {
      if (connection_.look_up(schema_sql, {connection_.schema()}) != Rows{{"t"}}) {
        throw sdk::ServerError(ASSAY_SERVER_CONNECTION, "there is no schema " +
                                                            connection_.schema() +
                                                            " for which the account has USAGE");
      }
      for (const auto& row : connection_.look_up(tables_sql, {connection_.schema()})) {
        tables.push_back({row[0], row[1] == "t" ? ASSAY_TABLE_IS_VIEW : 0});
      }
    });
    return tables;
  }

  std::vector<sdk::ServerColumn> columns(std::string_view table) {
    const std::string name = quoted_name(connection_.schema()) + "." + quoted_name(table);
    std::vector<sdk::ServerColumn> readable;
    connection_.read_only(catalogue_time_limit_ms, [&] {
      // This locks the table against changes, so both lists have the same columns.
      std::vector<sdk::ServerColumn> all =
          columns_of(connection_.describe("SELECT * FROM " + name).get());
      const Rows facts = connection_.look_up(columns_sql, {name});
      const std::vector<bool> copies = copied_columns(name, connection_);
      for (size_t at = 0; at < all.size(); ++at) {
        const std::vector<std::string>& row = facts.at(at);
        if (row[0] == "t") {
          all[at].declared_type = row[1];
          all[at].flags |= (row[2] == "t" ? ASSAY_COLUMN_NOT_NULL : 0) |
                           (row[3] == "t" ? ASSAY_COLUMN_IS_PRIMARY_KEY : 0) |
                           (copies.empty() || copies.at(at) ? ASSAY_COLUMN_IS_UNCHANGED : 0);
          // An array or a record.
          if (row[4] == "t") {
            all[at].field.type = {sdk::DataType::Kind::json};
          }
          readable.push_back(std::move(all[at]));
        }
      }
    });
    return readable;
  }

  std::vector<sdk::PlanItem> explain(const assay_statement& statement) {
    std::vector<sdk::PlanItem> items;
    try {
      connection_.read_only(statement.time_limit_ms,
                            [&] { items = account_of(sdk::view(statement.sql), connection_); });
    } catch (const SeveralStatements&) {
      return {{.kind = ASSAY_PLAN_WRITES, .reason = "it is more than one statement"}};
    }
    return items;
  }

  void run(const assay_statement& statement, sdk::ResultWriter& writer) {
    connection_.read_only(statement.time_limit_ms, [&] {
      bool has_begun = false;
      connection_.stream(sdk::view(statement.sql), [&](const PGresult* result) {
        if (!std::exchange(has_begun, true)) {
          writer.begin(columns_of(result));
        }
        if (PQntuples(result) > 0) {
          add_row(result, writer);
        }
      });
    });
  }

private:
  Connection connection_;
};

} // namespace
} // namespace assay::postgresql

ASSAY_OFFERS(assay::sdk::server<assay::postgresql::Server>("postgresql"))
