// Listing the files below a folder, within the policy and the limits.
#pragma once

#include "base/json.hpp"
#include "os/file.hpp"

namespace assay {

class Control;
class Host;

// What a walk, and the work on its files, did not reach.
struct Coverage {
  struct Problem {
    std::string path;
    std::string error;
  };

  uint64_t hidden = 0; // dot names
  uint64_t links = 0;
  uint64_t special = 0;
  uint64_t withheld = 0; // by the policy
  std::vector<Problem> problems;
  std::vector<std::string> truncation_reasons; // sorted
  std::vector<std::string> irregular_paths{};  // of the links and special files

  void truncate(const std::string& reason);
  void add(const Coverage& other);
};

struct Walk {
  struct File {
    std::string path;
    os::FileStatus status{};
    // The status of a file that a limit leaves out, such as "skipped_size_limit".
    const char* skipped = nullptr;
  };

  // In name order, files before folders.
  std::vector<File> files;
  Coverage coverage;

  // Changes whenever any file does.
  std::string digest() const;
};

// `folders` are resolved paths; a file among them stands for itself. `arguments` may lower the
// policy's max_files, max_depth and max_total_bytes. The deadline truncates the walk.
Walk walk_folders(const Host& host, const Control& control, const std::vector<std::string>& folders,
                  const Json& arguments);

} // namespace assay
