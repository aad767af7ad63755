// DuckDB groups by an ENUM three times as fast as by text. In anything but grouping and sorting the
// two differ, so a column is an ENUM only where the plan shows that it is used for no more.
#pragma once

#include "sql/duckdb/plan.hpp"
#include "tables/table.hpp"

namespace assay::sql {
class SqlText;
}

namespace assay::sql::duckdb {

// The column's values in sorted order, if it is worth trying as an ENUM; else none.
std::vector<std::string> enum_values(const tables::Column& column, const SqlText& text);

bool only_groups_and_sorts_enums(const Plan& plan);

} // namespace assay::sql::duckdb
