// Loading what a statement may read. Its words only say what is worth loading: an engine that
// needs more asks for it.
#pragma once

#include "sql/query.hpp"
#include "sql/query_job.hpp"

namespace assay::sql {

struct Loading {
  Dialect dialect;
  bool all_columns = false;
  uint64_t row_limit = UINT64_MAX;
};

// A table that cannot be read has an `error`, as the statement may not need it after all.
std::vector<GivenSource> load_sources(Host& host, Control& control, const Query& query,
                                      const Loading& loading);

} // namespace assay::sql
