// A path as a source: a file, or a folder or a pattern as one table. Host side.
#pragma once

#include "sources/source.hpp"

#include <functional>

namespace assay {

class Control;
class Host;

// The real path that the Gate grants for what a caller typed. Throws Error.
using PathResolver = std::function<std::string(const std::string& typed)>;

bool has_wildcard(std::string_view typed);
// `orders` for `2026/orders.csv.gz`, and for `2026/orders-*.csv`.
std::string default_source_name(const Host& host, std::string_view typed);

// Throws Error if no file there holds tables.
Source source_at(Host& host, Control& control, const std::string& typed,
                 const PathResolver& resolve, const ReadingOptions& reading);

// For one file that is granted already.
Source source_of_file(const Host& host, const std::string& path, const ReadingOptions& reading);

} // namespace assay
