#pragma once

#include "sql/query_job.hpp"

namespace assay::sql {

// Answers a statement in SQLite's dialect.
extern const QueryJob sqlite_query_job;

} // namespace assay::sql
