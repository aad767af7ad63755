// The functions that analysts expect and SQLite lacks.
#pragma once

#include "sql/sqlite/connection.hpp"

#include <map>
#include <optional>

namespace assay::sql {

// median, percentile, standard deviation, variance and REGEXP.
void define_analyst_functions(Connection& connection);

// An argument as text, or nothing for NULL.
std::optional<std::string_view> text_of(sqlite3_value* value);

// A function that takes the place of one of SQLite's cannot call it, so another connection does.
class Builtins {
public:
  // `name` may be an operator, and must outlive this. The result lasts until the next call.
  sqlite3_value* call(std::string_view name, Arguments arguments);

private:
  std::optional<Connection> connection_;
  std::map<std::pair<std::string_view, size_t>, Statement> statements_;
};

} // namespace assay::sql
