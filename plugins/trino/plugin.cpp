#include "account.hpp"
#include "common/quoted_sql.hpp"
#include "types.hpp"
#include "words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

ASSAY_MANIFEST(R"toml(
name = "trino"
description = "Reads the tables of a Trino cluster"
codes = []

[servers.trino]
title = "Trino"
port = 443

[servers.trino.sql]
text = "CAST({0} AS varchar)"
text_char = "rtrim(CAST({0} AS varchar), ' ')"
text_json = "json_format({0})"
text_array = "json_format(CAST({0} AS json))"
text_map = "json_format(CAST({0} AS json))"
text_row = "json_format(CAST({0} AS json))"
text_varbinary = "to_hex({0})"
distinct_estimate = "approx_distinct({0})"
instant = "({0} AT TIME ZONE 'UTC')"
length = "length({0})"
matches = '''regexp_like({0}, '\A(?:' || {1} || ')\z')'''
)toml");

namespace assay::trino {
namespace {

class Server {
public:
  Server(const sdk::Call& call, const assay_connection& settings) : client_(call, settings) {}

  std::vector<sdk::ServerTable> tables() {
    std::vector<sdk::ServerTable> tables;
    for (const auto& row :
         client_.look_up(fmt::format("SELECT table_name, table_type FROM information_schema.tables "
                                     "WHERE table_schema = {} ORDER BY 1",
                                     quoted_text(client_.schema())))) {
      tables.push_back({row.at(0), row.at(1) == "VIEW" ? ASSAY_TABLE_IS_VIEW : 0});
    }
    if (tables.empty()) {
      // Unlike the query above, this fails if there is no such schema.
      client_.look_up("SHOW TABLES");
    }
    return tables;
  }

  std::vector<sdk::ServerColumn> columns(std::string_view table) {
    // It lists only those that the account may read.
    const Rows facts = client_.look_up(
        fmt::format("SELECT column_name, is_nullable FROM information_schema.columns "
                    "WHERE table_schema = {} AND table_name = {} ORDER BY ordinal_position",
                    quoted_text(client_.schema()), quoted_text(table)));
    std::vector<std::string> names;
    for (const auto& row : facts) {
      names.push_back(quoted_name(row.at(0)));
    }
    if (names.empty()) {
      // For the server's own word on what is wrong with the table.
      names.emplace_back("*");
    }
    std::vector<sdk::ServerColumn> columns;
    client_.execute(
        {.sql =
             fmt::format("SELECT {} FROM {} LIMIT 0", fmt::join(names, ", "), quoted_name(table)),
         .on_columns = [&](Array given) { columns = ResultColumns(given).described(); }});
    const Rows view =
        client_.look_up(fmt::format("SELECT view_definition FROM information_schema.views "
                                    "WHERE table_schema = {} AND table_name = {}",
                                    quoted_text(client_.schema()), quoted_text(table)));
    const bool are_copies = view.empty() || Words(view[0].at(0)).only_copies_columns();
    for (size_t at = 0; at < facts.size(); ++at) {
      columns.at(at).flags |= (facts[at].at(1) == "NO" ? ASSAY_COLUMN_NOT_NULL : 0) |
                              (are_copies ? ASSAY_COLUMN_IS_UNCHANGED : 0);
    }
    return columns;
  }

  std::vector<sdk::PlanItem> explain(const assay_statement& statement) {
    return account_of(statement, client_);
  }

  void run(const assay_statement& statement, sdk::ResultWriter& writer) {
    const Words words(sdk::view(statement.sql));
    // Some statements, such as CALL and GRANT, take effect even in a read-only transaction.
    if (const std::string_view effect = words.effect(); !effect.empty()) {
      throw sdk::ServerError(ASSAY_SERVER_STATEMENT, std::string(effect), "not a query");
    }
    std::optional<ResultColumns> columns;
    client_.read_only([&] {
      client_.execute(
          {.sql = std::string(words.statement()),
           .time_limit_ms = statement.time_limit_ms,
           .on_columns = [&](Array given) { writer.begin(columns.emplace(given).described()); },
           .on_row = [&](Array row) { columns->add_row(row, writer); }});
    });
  }

private:
  Client client_;
};

} // namespace
} // namespace assay::trino

ASSAY_OFFERS(assay::sdk::server<assay::trino::Server>("trino"))
