#pragma once

#include <string>

namespace assay::os {

// A new folder in the temporary folder, for this user alone. It is removed with the files in it.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

private:
  std::string path_;
};

} // namespace assay::os
