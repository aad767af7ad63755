#include "os/scratch_folder.hpp"

#include "os/file.hpp"
#include "os/system.hpp"

#include <boost/filesystem/operations.hpp>

#include <cstdlib>

namespace assay::os {

ScratchFolder::ScratchFolder() : path_(environment("TMPDIR").value_or("/tmp") + "/assay-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    fail_on(path_);
  }
  path_ = settled_path(absolute_path(current_directory(), path_));
}

ScratchFolder::~ScratchFolder() {
  boost::system::error_code ignored;
  boost::filesystem::remove_all(path_, ignored);
}

} // namespace assay::os
