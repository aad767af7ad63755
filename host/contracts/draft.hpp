// Drafting a contract from good data. Host side.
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

struct PackageDraft {
  Json package; // null if there is no table
  // The files in which no table could be read, each with the reason.
  std::vector<std::pair<std::string, std::string>> left_out;
};

// A Data Package for these files of a folder, with the foreign keys that their names and values
// suggest. Throws Error.
PackageDraft draft_package(Host& host, Control& control, const std::string& folder,
                           const std::vector<std::string>& paths, const ReadingOptions& reading);

} // namespace assay::contracts
