#include "base/text.hpp"
#include "pushdown/field_sql.hpp"

namespace assay::pushdown {

SuspectCounts count_suspects(const Link& link, const ServerTable& table,
                             const std::vector<FieldSql>& fields) {
  std::vector<std::string> counts{"count(*)"};
  for (const FieldSql& field : fields) {
    counts.push_back(count_if(field.is_trivial() ? never : field.class_id + " <> 0"));
  }
  const std::vector<Datum> found = aggregate(link, table.sql_name, counts);
  SuspectCounts suspects{count_in(found.front())};
  for (const Datum& count : std::span(found).subspan(1)) {
    suspects.by_field.push_back(count_in(count));
  }
  return suspects;
}

void for_each_suspect(const Link& link, const ServerTable& table, const FieldSql& field,
                      uint64_t count, const ServerColumn* row_key,
                      const std::function<void(const Suspects&)>& visit) {
  constexpr uint64_t most_single_rows = 200;
  const ServerColumn& column = *field.column;
  const std::string rows = fmt::format(
      "(SELECT {} AS c, {} AS v, {} AS i, {} AS k FROM {}) s WHERE c <> 0", field.class_id,
      column.value, column.identity(), row_key != nullptr ? row_key->value : "0", table.sql_name);
  const std::string sql =
      count <= most_single_rows
          ? fmt::format("SELECT v, 1, k FROM {} ORDER BY k", rows)
          : fmt::format("SELECT min(v), count(*), {} FROM {} GROUP BY c, {}",
                        only_if("c < 0 OR count(*) = 1", "min(k)"), rows, only_if("c < 0", "i"));
  std::string spelling;
  link.each_row(sql, [&](Row row) {
    visit({column.cell(row[0], spelling), count_in(row[1]),
           row_key != nullptr ? row[2] : std::nullopt});
  });
}

} // namespace assay::pushdown
