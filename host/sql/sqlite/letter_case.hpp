// SQLite's upper, lower and LIKE know the case of ASCII letters alone.
#pragma once

#include "sql/sqlite/open_databases.hpp"

namespace assay::sql {

// Replaces those that `statement` needs by ones for all letters, unless a table or index was built
// with SQLite's own. The connection must still trust Assay.
void extend_letter_case(OpenDatabases& databases, const SqlText& statement);

} // namespace assay::sql
