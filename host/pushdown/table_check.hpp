// Holds a server's tables to a contract's schema.
#pragma once

#include "contracts/schema_check.hpp"
#include "pushdown/link.hpp"

namespace assay::pushdown {

// As `contracts::check_schema`. A table's `facts` may have `approximate`, which names those that
// are. Throws Error if there can be no verdict.
std::vector<contracts::SchemaOutcome>
check_schema(Host& host, Control& control, const Source& server, const contracts::Binding& binding);

} // namespace assay::pushdown
