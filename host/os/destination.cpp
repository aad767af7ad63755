#include "os/destination.hpp"

#include "base/error.hpp"
#include "os/file.hpp"

namespace assay::os {

bool check_destination(std::span<const std::string> sources, const std::string& destination,
                       bool overwrite) {
  const auto status = status_of(destination);
  if (!status) {
    return false;
  }
  if (status->kind != FileKind::regular) {
    refuse("{}: it is a directory or a special file; name a regular file to write", destination);
  }
  for (const std::string& source : sources) {
    if (const auto original = status_of(source);
        original && original->device == status->device && original->inode == status->inode) {
      refuse("{}: it is the source itself; write to another file", destination);
    }
  }
  if (!overwrite) {
    refuse_as_taken(destination);
  }
  return true;
}

void refuse_as_taken(const std::string& destination) {
  refuse("{}: it exists already; choose another name, or set overwrite to replace it", destination);
}

} // namespace assay::os
