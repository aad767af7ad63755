// Drafting a Table Schema from good data. Host side.
#pragma once

#include "policy/reading.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::contracts {

// A schema that the table keeps. Of a masked column it has only the name. `table` may be empty if
// the file has just one. Throws Error.
Json draft_schema(Host& host, Control& control, const std::string& path, const std::string& table,
                  const ReadingOptions& reading);

} // namespace assay::contracts
