// The audit log on disk: lines of JSON, each holding the hash of the one before.
#pragma once

#include "base/json.hpp"
#include "os/file.hpp"

namespace assay {

// Where a chain ends. It is kept in a file of its own, so that a cut-off end shows.
struct ChainHead {
  uint64_t sequence = 0;
  std::string hash = std::string(64, '0');
  uint64_t first_in_file = 1;
  uint64_t file_size = 0;

  static std::string path_for(const std::string& log_path) { return log_path + ".head"; }
  static std::optional<ChainHead> read(const os::Descriptor& file);
  std::string text() const;
};

// The entry on this line, if the line is one and its own hash is right.
std::optional<Json> read_entry(std::string_view line);

// The name that a full log file gets.
std::string rotated_path(const std::string& log_path, uint64_t first_sequence);

// Adds `entry` as the next line, whole or not at all. Processes may share a log. Throws Error.
void append_entry(const std::string& log_path, uint64_t rotate_bytes, Json entry);

} // namespace assay
