// A rule's `sql`: a query that must return no rows. Host side.
#pragma once

#include "base/json.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::contracts {

// Throws Error unless it is one query that parses. Its names can be judged only against a file.
void require_usable_sql(Host& host, Control& control, const Json& rule);

// A report with a finding for each row, and `facts`: {kind failing_rows}. `arguments` may hold
// reading options. Throws Error if the query cannot be run.
Json check_sql(Host& host, Control& control, const Json& rule, const std::string& path,
               const Json& arguments);

// Types every cell as a query would, and lists the findings that have these codes.
Json check_typing(Host& host, Control& control, const std::vector<std::string>& codes,
                  const std::string& path, const Json& arguments);

} // namespace assay::contracts
