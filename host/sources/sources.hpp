// The catalogue of sources: connections, and the files below the roots that hold tables. Host side.
#pragma once

#include "sources/source.hpp"
#include "sources/source_files.hpp"

namespace assay {

struct SourceList {
  // By name. A name is the file's path from its root without the extension (`2026/orders`); files
  // that share one are `orders_csv` and `orders_xlsx`.
  std::vector<Source> sources{};
  // The other files, each with its `fault`.
  std::vector<FoundFile> unreadable{};
};

// The connections, and what lies below the roots that grant `tables`.
SourceList list_sources(Host& host, Control& control);

// By its name there, or else by a path or a pattern that the Gate grants. For an empty `asked`: the
// --db file, else the only source. Throws Error with the names to choose from.
Source find_source(Host& host, Control& control, const std::string& asked,
                   const ReadingOptions& reading);

// SQL ignores letter case, so names must differ in more than that. Those that a caller gave stay.
void make_names_unique(const Catalog& catalog, std::vector<Source>& sources);

} // namespace assay
