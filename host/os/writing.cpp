#include "os/writing.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace assay::os {
namespace {

std::string fresh_name() { return fmt::format(".assay-{}.tmp", to_hex(random_bytes(8))); }

// Such as a file manager's tags. One that cannot be copied does not stop the write.
void copy_user_attributes(const Descriptor& from, const Descriptor& to) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(flistxattr(from.number(), names.data(), names.size()), 0));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string& name : split(names, '\0')) {
    if (!name.starts_with("user.")) {
      continue;
    }
    if (const ssize_t size = fgetxattr(from.number(), name.c_str(), value.data(), value.size());
        size >= 0) {
      fsetxattr(to.number(), name.c_str(), value.data(), size, 0);
    }
  }
}

} // namespace

void make_folders(const std::string& path, uint32_t mode) {
  if (status_of(path)) {
    return;
  }
  const std::string above = parent_path(path);
  make_folders(above, mode);
  const std::string name(file_name(path));
  if (mkdirat(open_directory(above).number(), name.c_str(), mode) != 0 && errno != EEXIST) {
    fail_on(path);
  }
}

PendingFile::PendingFile(std::string path, uint32_t mode)
    : path_(std::move(path)), name_(file_name(path_)), folder_(open_directory(parent_path(path_))),
      file_(openat(folder_.number(), ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode)) {
  // Network and Windows file systems have no files without names, and say so in various ways.
  if (!file_) {
    temporary_name_ = fresh_name();
    file_ = Descriptor(openat(folder_.number(), temporary_name_.c_str(),
                              O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  }
  require(static_cast<bool>(file_));
}

PendingFile::~PendingFile() {
  if (!temporary_name_.empty()) {
    unlinkat(folder_.number(), temporary_name_.c_str(), 0);
  }
}

void PendingFile::require(bool done) const {
  if (!done) {
    fail_on(fmt::format("{}: not written", path_));
  }
}

void PendingFile::write(std::string_view bytes) {
  write_at(file_, status_of(file_).size, bytes, path_);
}

void PendingFile::write_contents_of(const Descriptor& source) {
  std::string block(size_t{1} << 20U, '\0');
  uint64_t offset = 0;
  while (const size_t size = read_at(source, offset, block.data(), block.size())) {
    write({block.data(), size});
    offset += size;
  }
}

void PendingFile::take_permissions_of(const Descriptor& original) {
  constexpr const char* access_list = "system.posix_acl_access";
  copy_user_attributes(original, file_);
  struct stat wanted {};
  require(fstat(original.number(), &wanted) == 0);
  if (fchown(file_.number(), wanted.st_uid, wanted.st_gid) != 0) {
    fail_on(fmt::format("{}: not written, as it could not keep its owner and group", path_));
  }
  require(fchmod(file_.number(), wanted.st_mode & 07777U) == 0);
  std::string list(size_t{64} << 10U, '\0');
  if (const ssize_t size = fgetxattr(original.number(), access_list, list.data(), list.size());
      size > 0) {
    require(fsetxattr(file_.number(), access_list, list.data(), size, 0) == 0);
  } else {
    // One inherited from the folder would let in more people than before.
    fremovexattr(file_.number(), access_list);
  }
}

void PendingFile::flush() { require(fsync(file_.number()) == 0); }

void PendingFile::prepare_to_publish() {
  flush();
  if (temporary_name_.empty()) {
    const std::string name = fresh_name();
    require(linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file_.number()).c_str(),
                   folder_.number(), name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    temporary_name_ = name;
  }
}

// The file is in place whatever this gives, so a failure here must not be reported as none written.
void PendingFile::finish_publishing() {
  unlinkat(folder_.number(), std::exchange(temporary_name_, {}).c_str(), 0);
  fsync(folder_.number());
}

bool PendingFile::publish_new(const std::string& name) {
  prepare_to_publish();
  const int folder = folder_.number();
  const char* from = temporary_name_.c_str();
  // Some file systems have only the first way, and some only the second.
  if (renameat2(folder, from, folder, name.c_str(), RENAME_NOREPLACE) != 0 &&
      (errno != EINVAL || linkat(folder, from, folder, name.c_str(), 0) != 0)) {
    require(errno == EEXIST);
    return false;
  }
  finish_publishing();
  return true;
}

void PendingFile::replace() {
  prepare_to_publish();
  require(renameat(folder_.number(), temporary_name_.c_str(), folder_.number(), name_.c_str()) ==
          0);
  finish_publishing();
}

bool write_file(const std::string& path, std::string_view bytes, bool overwrite, uint32_t mode) {
  make_folders(parent_path(path), (mode & 077U) == 0 ? 0700 : 0777);
  PendingFile file(path, mode);
  if (overwrite && status_of(path)) {
    file.take_permissions_of(open_regular(path).descriptor);
  }
  file.write(bytes);
  if (!overwrite) {
    return file.publish_new();
  }
  file.replace();
  return true;
}

Descriptor open_private(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file) {
    fail_on(path);
  }
  return file;
}

void write_at(const Descriptor& file, uint64_t offset, std::string_view bytes,
              const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t put =
        pwrite(file.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put >= 0) {
      bytes.remove_prefix(put);
      offset += put;
    } else if (errno != EINTR) {
      fail_on(fmt::format("{}: not written", path));
    }
  }
}

void truncate_file(const Descriptor& file, uint64_t size) {
  if (ftruncate(file.number(), static_cast<off_t>(size)) != 0) {
    fail_on("shortening a file");
  }
}

void rename_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) {
    fail_on(from);
  }
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

bool is_writable(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

void lock_file(const Descriptor& file) {
  while (flock(file.number(), LOCK_EX) != 0) {
    if (errno != EINTR) {
      fail_on("locking a file");
    }
  }
}

bool try_lock_file(const Descriptor& file) {
  // Where locks do not work, nobody else holds one either.
  return flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::string random_bytes(size_t size) {
  std::string bytes(size, '\0');
  if (getrandom(bytes.data(), size, 0) != static_cast<ssize_t>(size)) {
    fail_on("getting random bytes");
  }
  return bytes;
}

} // namespace assay::os
