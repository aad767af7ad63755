// Counts the rows that fail in any of several ways, each once. Worker side.
#pragma once

#include "pushdown/key_check.hpp"

namespace assay::pushdown {

struct Faults {
  std::vector<const FieldSql*> fields{};
  std::vector<KeyCheck*> keys{};
  std::string condition = never; // under which a row fails too
};

// Of the rows with one key, the first that the server gives does not fail.
uint64_t count_failing_rows(const Link& link, const ServerTable& table, const Faults& faults,
                            const contracts::RowViolations& settled);

} // namespace assay::pushdown
