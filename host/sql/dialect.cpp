#include "sql/dialect.hpp"

#include "policy/policy.hpp"

namespace assay::sql {

std::string_view name_of(Dialect dialect) {
  return dialect == Dialect::duckdb ? "duckdb" : "sqlite";
}

Field dialect_field() {
  return {.name = "dialect",
          .description = "By default sqlite for a database alone, else duckdb",
          .choices = {"duckdb", "sqlite"}};
}

Dialect dialect_for(const Policy& policy, const std::vector<Source>& sources,
                    std::string_view named) {
  const std::string_view name = named.empty() ? policy["sql.dialect"].text() : named;
  const bool is_database_alone = sources.size() == 1 && sources.front().is_database;
  return name == "sqlite" || (name != "duckdb" && is_database_alone) ? Dialect::sqlite
                                                                     : Dialect::duckdb;
}

} // namespace assay::sql
