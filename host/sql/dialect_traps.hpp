// What other dialects answer, and SQLite takes without a word to mean something else.
#pragma once

#include "sql/sql_text.hpp"

namespace assay::sql {

// Throws Error for a CAST to a type that SQLite lacks, and for a date function's format, modifier
// or date that would make every result NULL.
void check_dialect(const SqlText& text);

} // namespace assay::sql
