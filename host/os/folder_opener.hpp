#pragma once

#include "os/file.hpp"

namespace assay::os {

// Opens files as `open_regular` does, but follows the path to a folder once for a series of its
// files. For one short piece of work, as it does not notice that the folder was replaced.
class FolderOpener {
public:
  OpenFile open_regular(const std::string& path);
  // Without asking what kind of file it is.
  Descriptor open(const std::string& path);

private:
  std::string folder_path_; // with its last slash
  Descriptor folder_;
};

} // namespace assay::os
