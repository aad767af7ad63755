// What a cache must know of a file, so that it outlives no change.
#pragma once

#include <string>

namespace assay::os {

struct FileVersion {
  std::string identity;
  // False while a further write could leave the file's times as they are.
  bool is_settled = true;

  // Whether what was read after this version was taken is still what `path` holds.
  bool still_holds_for(const std::string& path) const;
};

// A missing file has a version too, and so has standard input.
FileVersion current_version(const std::string& path);
// The same after a wait, if a few milliseconds settle it.
FileVersion awaited_version(const std::string& path);

} // namespace assay::os
