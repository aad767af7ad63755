// Errors for a name that a statement got wrong, with the nearest real ones.
#pragma once

#include "sql/sql_text.hpp"

namespace assay::sql {

// As it must be written in a statement.
std::string spelled(const std::string& name);

[[noreturn]] void fail_as_no_table(const std::string& name, const std::vector<std::string>& tables);
[[noreturn]] void fail_as_no_column(const std::string& name,
                                    const std::vector<std::string>& columns,
                                    const SqlText& statement);

} // namespace assay::sql
