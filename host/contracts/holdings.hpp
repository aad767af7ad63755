// Holds a rule's query against what its columns turned out to hold. Host side.
#pragma once

#include "contracts/text_uses.hpp"
#include "sql/query.hpp"

namespace assay::contracts {

// Adds a finding for each column of text that `text`, the rule's query, takes for numbers or dates.
void add_text_uses(Host& host, Control& control, const sql::Query& query, const sql::SqlText& text,
                   const sql::Answer& answer, Json& findings);

} // namespace assay::contracts
