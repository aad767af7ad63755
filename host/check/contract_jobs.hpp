// The parts of a contract that run in a worker.
#pragma once

#include "contracts/schema_check.hpp"

namespace assay {

// Throws Error unless the schema can be used.
extern const Job<contracts::SchemaUse, Nothing> usable_schema_job;

struct SchemaCheck {
  contracts::Binding binding;
  // Of the file when its structure was judged.
  uint64_t size = 0;
  int64_t modified_ns = 0;
};

extern const Job<SchemaCheck, std::vector<contracts::SchemaOutcome>> check_schema_job;

struct RowSearch {
  std::string path;
  Json reading;
};

// Whether a file has tables, and no row in any of them.
extern const Job<RowSearch, bool> lacks_rows_job;

} // namespace assay
