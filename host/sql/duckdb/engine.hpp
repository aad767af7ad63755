// DuckDB as the engine for files. It runs in a worker of its own that can read no file, and sees
// only the typed and masked columns that the host hands it:
//
//   connection  the locked-down instance       scope, scan   loaded tables as views
//   statement   one reading statement          plan          its bound plan, which these judge:
//   results     its rows as Assay's values     mask_rules, lineage, number_types, pitfalls
//   messages    its errors, with a way out     rewrites      small mends to its text
#pragma once

#include "sql/query_job.hpp"

namespace assay::sql {

extern const QueryJob duckdb_query_job;
// Loads and opens DuckDB, which can then be done while another worker reads the files.
extern const Job<Nothing, Nothing> duckdb_start_job;

} // namespace assay::sql
