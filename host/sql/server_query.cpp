#include "sql/server_query.hpp"

#include "masks/pseudonymizer.hpp"
#include "servers/server.hpp"
#include "workers/host.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using tables::ColumnType;
using tables::Value;

ResultType type_of(const sdk::ServerColumn& column) {
  using enum sdk::DataType::Kind;
  const sdk::DataType& type = column.field.type;
  switch ((column.flags & ASSAY_COLUMN_IS_NUMBER) != 0 ? real : type.kind) {
  case boolean:
    return {ColumnType::boolean};
  case integer:
  case unsigned_integer:
    return {ColumnType::integer};
  case real:
  case decimal:
    return {ColumnType::real, type.precision, type.scale};
  case date:
    return {ColumnType::date};
  case time:
    return {ColumnType::time};
  case timestamp:
    return {.type = ColumnType::datetime, .has_zone = type.is_utc};
  case duration:
    return {ColumnType::duration};
  case json:
    return {ColumnType::json};
  default:
    return {ColumnType::text};
  }
}

void require_unmasked(const Host& host, const servers::Examined& examined) {
  if (!examined.masked.empty()) {
    refuse_statement(
        fmt::format("{}. A server cannot mask, so leave the column out, or {} to have "
                    "the rows pulled and masked",
                    examined.masked,
                    host.serves_client() ? "set `dialect` to duckdb" : "add --dialect duckdb"));
  }
}

} // namespace

Answer ask_server(Host& host, Control& control, const Query& query, const RowListener& on_row) {
  const Source& source = query.sources.front();
  servers::Server server(host, control, source.path);
  const servers::Examined examined = server.examine(query.sql);
  if (!query.is_policy_rule) {
    require_unmasked(host, examined);
  }
  // A plan does not tell which of a result's columns are made from masked ones.
  const bool hides_all = !examined.masked.empty();
  Answer answer{Dialect::server, std::string(name_of(Dialect::server, query.sources))};
  for (const std::string& table : examined.tables) {
    answer.reading.push_back({source.name, table});
  }
  std::vector<Value> hidden;
  const auto on_columns = [&](const std::vector<sdk::ServerColumn>& columns) {
    for (const sdk::ServerColumn& column : columns) {
      answer.columns.push_back(column.field.name);
      answer.types.push_back(hides_all ? ResultType{ColumnType::text} : type_of(column));
    }
    if (hides_all) {
      answer.masked_columns = answer.columns;
      hidden.assign(columns.size(), Value::of(Mask::placeholder));
    }
  };
  bool trusts_a_search = examined.trusts_a_search && !hides_all;
  const Mask mask = host.mask().for_file(source.path);
  const auto looks_personal = [&](const Value& value) {
    return !value.text.empty() && value.kind != Value::Kind::decimal &&
           without_spans(mask, value.text) != value.text;
  };
  const auto pass_on = [&](Row row) {
    // The value may be of a row that came after the search.
    if (trusts_a_search && std::ranges::any_of(row, looks_personal)) {
      require_unmasked(host, server.examine(query.sql));
      trusts_a_search = false;
    }
    on_row(answer, hides_all && !query.is_raw_from_server ? Row(hidden) : row);
    ++answer.row_count;
  };
  answer.truncated =
      server.run(query.sql, {query.max_rows, query.max_bytes, query.time_limit_ms, !hides_all},
                 on_columns, pass_on);
  return answer;
}

} // namespace assay::sql
