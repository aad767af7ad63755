// Runs the checks that are queries. Host side.
#pragma once

#include "contracts/query_check.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::contracts {

// Throws Error unless it is one query that parses. Its names can be judged only against a file.
void require_usable_sql(Host& host, Control& control, const Json& rule);

// A report with a finding for each row at fault, or one for a measure that is out of bounds, and
// `facts`. Throws Error if the query cannot be run.
Json check_query(Host& host, Control& control, const QueryCheck& check, const QueryTarget& target);

// Types every cell as a query would, and lists the findings that have these codes.
Json check_typing(Host& host, Control& control, const std::vector<std::string>& codes,
                  const std::string& path, const Json& arguments);

} // namespace assay::contracts
