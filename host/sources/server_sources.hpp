// The policy's connections as sources. Host side.
#pragma once

#include "sources/source_tables.hpp"

namespace assay {

// One for each connection. No server is asked.
std::vector<Source> server_sources(const Host& host);

// For `warehouse`, or `warehouse:orders` for one of its tables; nothing unless that is a
// connection.
std::optional<Source> server_source(const Host& host, std::string_view typed);

// Throws Error if there are any.
void require_no_reading_options(const Source& source, const ReadingOptions& reading);

// The granted tables, or the one that the source names. Columns take a sample of rows, so only the
// tables that are `wanted` get theirs.
std::vector<SourceTable> tables_of_server(Host& host, Control& control, const Source& source,
                                          const TableFilter& wanted);

// The table that a caller means by `name`, which may be empty if there is only one. Throws Error.
SourceTable table_of_server(Host& host, Control& control, const Source& source,
                            const std::string& name);

} // namespace assay
