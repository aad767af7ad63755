// What the first hundred bytes of a database say (sqlite.org/fileformat.html, section 1.3).
#pragma once

#include <assay/plugin.hpp>

namespace assay::sqlite {

constexpr size_t header_size = 100;
constexpr size_t write_version_offset = 18;
constexpr size_t read_version_offset = 19;
constexpr char rollback_version = 1;
constexpr char wal_version = 2;

constexpr std::string_view restore_help =
    "restore the database from a backup, or save what is left with the sqlite3 shell's .recover";

// Each reports a finding before it returns false.
bool require_header(const sdk::Call& call);
// Pages that are still in a write-ahead log need not be in the file.
bool require_all_pages(const sdk::Call& call, std::string_view header, uint64_t file_size,
                       bool has_log);

// The version that last wrote the file, such as "3.46.1", if it is newer than ours.
std::optional<std::string> newer_writer(std::string_view header);

} // namespace assay::sqlite
