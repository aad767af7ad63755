// Holds a rule's query against what its columns turned out to hold. Host side.
#pragma once

#include "contracts/text_uses.hpp"
#include "sql/query.hpp"

namespace assay::contracts {

// Adds a finding wherever `text`, the rule's query, takes a value for one of another type.
void add_text_uses(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
                   const sql::Answer& answer, Json& findings);

} // namespace assay::contracts
