// The tables that a check's query reads: the checked one, and the files that it joins. Host side.
#pragma once

#include "contracts/query_check.hpp"
#include "sql/query.hpp"

namespace assay::contracts {

// Its first source is the checked file or, for a measure, all the parts of its table. Throws Error.
sql::Query query_for(Host& host, Control& control, const QueryCheck& check,
                     const QueryTarget& target);

} // namespace assay::contracts
