// The sandbox has no place for SQLite's temporary files. Doing without them (temp_store = memory)
// makes a large sort take twice as long, so they are kept in memory instead.
#pragma once

#include <string>

namespace assay::sql {

// `uri`, which is ":memory:" or starts with "file:", with a VFS that does so. For one thread.
std::string with_spills_in_memory(const std::string& uri);

} // namespace assay::sql
