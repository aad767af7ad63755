#include "sql/dialect.hpp"

#include "base/error.hpp"
#include "policy/policy.hpp"

#include <array>

namespace assay::sql {

std::string_view name_of(Dialect dialect) {
  constexpr std::array names{"duckdb", "sqlite", "server"};
  return names.at(static_cast<size_t>(dialect));
}

std::string_view name_of(Dialect dialect, const std::vector<Source>& sources) {
  return dialect == Dialect::server ? sources.front().type : name_of(dialect);
}

Field dialect_field() {
  return {.name = "dialect",
          .description = "By default a lone database's or server's own, else duckdb",
          .choices = {"duckdb", "sqlite", "server"}};
}

Dialect dialect_for(const Policy& policy, const std::vector<Source>& sources,
                    std::string_view named) {
  const std::string_view name = named.empty() ? policy["sql.dialect"].text() : named;
  const bool is_server_alone = sources.size() == 1 && sources.front().is_server;
  if (name == "server" && !is_server_alone) {
    fail("the dialect `server` takes one connection and no other source; set it to duckdb");
  }
  // A server does not know the name that a caller gives to one of its tables.
  if (name == "server" || (name == "auto" && is_server_alone &&
                           (!sources.front().is_renamed || sources.front().table.empty()))) {
    return Dialect::server;
  }
  const bool is_database_alone = sources.size() == 1 && sources.front().is_database;
  return name == "sqlite" || (name != "duckdb" && is_database_alone) ? Dialect::sqlite
                                                                     : Dialect::duckdb;
}

} // namespace assay::sql
