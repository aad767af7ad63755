#pragma once

#include "sql/query.hpp"

namespace assay::sql {

// Has the server of the query's only source run it, in its own dialect. Otherwise as `run_query`.
Answer ask_server(Host& host, Control& control, const Query& query, const RowListener& on_row);

} // namespace assay::sql
