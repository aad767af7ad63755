#include "os/file_version.hpp"

#include "base/paths.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <thread>

namespace assay::os {
namespace {

// File times move in ticks: of milliseconds, or on some disks of two seconds.
constexpr int64_t second = 1'000'000'000;
constexpr int64_t fine_tick = second / 50;
constexpr int64_t coarse_tick = 2 * second;

// NFS and its kin answer from a cache of attributes, for up to a minute.
void refresh_attributes(const std::string& path) {
  struct statx unused {};
  statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS,
        &unused);
}

} // namespace

bool FileVersion::still_holds_for(const std::string& path) const {
  return is_settled && current_version(path).identity == identity;
}

FileVersion current_version(const std::string& path) {
  if (!path.starts_with('/')) {
    return {"standard input"};
  }
  refresh_attributes(path);
  const std::optional<FileStatus> found = status_of(path);
  if (!found && errno == ENOTDIR) {
    // A member of an archive changes with the archive.
    return current_version(parent_path(path));
  }
  const FileStatus status = found.value_or(FileStatus{});
  const int64_t tick = status.modified_ns % (second / 100) == 0 ? coarse_tick : fine_tick;
  return {status.identity(), std::abs(now_ns() - status.changed_ns) > tick};
}

FileVersion awaited_version(const std::string& path) {
  if (FileVersion version = current_version(path); version.is_settled) {
    return version;
  }
  std::this_thread::sleep_for(std::chrono::nanoseconds(fine_tick));
  return current_version(path);
}

} // namespace assay::os
