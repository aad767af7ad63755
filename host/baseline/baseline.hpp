// A record of a folder, and the file that holds it.
#pragma once

#include "check/file_result.hpp"
#include "check/walk.hpp"

namespace assay::baseline {

struct Baseline {
  // Each is {path size sha256 format verdict document? tables?}, with a relative path. Those
  // of a checksum list have only `path` and `sha256`.
  Json::Array files;
  // The reading options that it was made with.
  Json reading = Json::object();
  bool is_list = false;
  // Version 1 lacks those of statistics.hpp.
  bool has_statistics = true;
};

std::vector<std::string> table_names(const Json& entry);

// The folder's files, without the baseline's own. Throws Error if `folder` is not one.
Walk walk_without(const Host& host, const Control& control, const std::string& folder,
                  const std::string& baseline_path);

// The `document` and `tables` of those of `files` that are small and quickly read, many to a job.
// The others get null.
Json::Array read_small_files(Host& host, Control& control, const std::vector<FileResult>& files,
                             const Json& reading);

// The entry of a file that has been judged, under the path `name`. If `contents`, from the above,
// is null, it reads what the file holds.
Json entry_of(Host& host, Control& control, const FileResult& file, std::string_view name,
              const Json& reading, Json contents);

// Throws Error unless every file of the walk could be read.
Baseline record(Host& host, Control& control, const std::string& folder, Walk walk,
                const Json& reading);

// JSON, with a line for each file, table and column. `private_key` is a path, or empty for none.
std::string to_text(const Baseline& baseline, const std::string& private_key);
// The text of a baseline or a checksum list, without a byte order mark and with LF line ends.
std::string read_text(const std::string& path);
bool is_baseline_text(std::string_view text);
// Throws Error, naming `path`, if the text is neither.
Baseline from_text(std::string_view text, const std::string& path);

// {status message}. The status is `valid`, `invalid`, `missing` (though a key was given),
// `not_checked` (as none was) or `unsigned`. `public_key` is a path, or empty for none.
Json check_signature(std::string_view text, const std::string& public_key);

} // namespace assay::baseline
