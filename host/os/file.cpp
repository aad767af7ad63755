#include "os/file.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/folder_opener.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

namespace assay::os {
namespace {

FileKind kind_of(mode_t mode) {
  if (S_ISREG(mode)) {
    return FileKind::regular;
  }
  if (S_ISDIR(mode)) {
    return FileKind::directory;
  }
  return S_ISLNK(mode) ? FileKind::link : FileKind::special;
}

FileStatus convert(const struct stat& raw) {
  // Unsigned, because a file can carry a time that nanoseconds cannot hold.
  const auto ns = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
  };
  return {kind_of(raw.st_mode), raw.st_mode & 07777U, static_cast<uint64_t>(raw.st_size),
          raw.st_dev,           raw.st_ino,           ns(raw.st_mtim),
          ns(raw.st_ctim)};
}

std::optional<FileStatus> status_at(int folder, const char* name) {
  struct stat raw {};
  return fstatat(folder, name, &raw, AT_SYMLINK_NOFOLLOW) == 0 ? std::optional(convert(raw))
                                                               : std::nullopt;
}

// For old kernels and containers, which lack openat2, and for workers without Landlock, which are
// denied it because seccomp cannot see its flags.
Descriptor open_step_by_step(const std::string& path, int flags) {
  Descriptor current(open("/", O_PATH | O_CLOEXEC));
  const std::vector<std::string> names = split(std::string_view(path).substr(1), '/');
  for (const std::string& name : names) {
    const int step_flags = &name == &names.back() ? flags : O_PATH | O_DIRECTORY | O_CLOEXEC;
    current = Descriptor(
        openat(current.number(), name.empty() ? "." : name.c_str(), step_flags | O_NOFOLLOW));
    if (!current) {
      break;
    }
  }
  return current;
}

Descriptor open_without_links(const std::string& path, int flags) {
  open_how how{};
  how.flags = flags | O_CLOEXEC;
  how.resolve = RESOLVE_NO_SYMLINKS;
  Descriptor file(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
  if (!file && (errno == ENOSYS || errno == EPERM)) {
    file = open_step_by_step(path, flags | O_CLOEXEC);
  }
  if (!file) {
    fail_on(path);
  }
  return file;
}

// Without O_NONBLOCK, opening a FIFO waits for a writer.
constexpr int reading_flags = O_RDONLY | O_NONBLOCK | O_NOCTTY;

OpenFile if_regular(Descriptor file, const std::string& path) {
  const FileStatus status = status_of(file);
  if (status.kind == FileKind::directory) {
    fail("{}: this is a folder, not a file; name a file in it, or scan it", path);
  }
  if (status.kind != FileKind::regular) {
    fail("{}: not a regular file but a pipe, socket or device; copy its data to a file", path);
  }
  return {std::move(file), status};
}

// A parent may hand over standard streams that do not block.
bool retry_when_ready(int descriptor, short event) {
  pollfd waiting{descriptor, event, 0};
  return errno == EINTR || (errno == EAGAIN && (poll(&waiting, 1, -1) >= 0 || errno == EINTR));
}

} // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

Descriptor Descriptor::duplicate() const {
  Descriptor copy(fcntl(number_, F_DUPFD_CLOEXEC, 0));
  if (!copy) {
    fail_on("sharing an open file");
  }
  return copy;
}

std::string FileStatus::identity() const {
  return fmt::format("{}:{}:{}:{}:{}", device, inode, size, modified_ns, changed_ns);
}

void fail_on(std::string_view path) {
  switch (errno) {
  case ENOENT:
    fail("{}: no such file or folder; check the name, or whether it was moved or removed", path);
  case EACCES:
    fail("{}: permission denied; give this user access to it", path);
  case ELOOP:
    refuse("{}: the path passes through a symbolic link, and links below a root are not followed; "
           "use the real path",
           path);
  case ENOTDIR:
    fail("{}: a folder was expected here, and this is not one; check the path", path);
  default:
    fail("{}: {}", path, std::strerror(errno));
  }
}

FileStatus status_of(const Descriptor& file) {
  struct stat raw {};
  if (fstat(file.number(), &raw) != 0) {
    fail_on("an open file");
  }
  return convert(raw);
}

std::optional<FileStatus> status_of(const std::string& path) {
  return status_at(AT_FDCWD, path.c_str());
}

std::optional<FileStatus> status_in(const Descriptor& folder, const char* name) {
  return status_at(folder.number(), name);
}

std::optional<std::string> real_path_if_exists(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? std::optional<std::string>(real.data())
                                                        : std::nullopt;
}

std::string real_path(const std::string& path) {
  auto real = real_path_if_exists(path);
  if (!real) {
    fail_on(path);
  }
  return std::move(*real);
}

OpenFile open_regular(const std::string& path) {
  return if_regular(open_without_links(path, reading_flags), path);
}

OpenFile FolderOpener::open_regular(const std::string& path) {
  return if_regular(open(path), path);
}

Descriptor FolderOpener::open(const std::string& path) {
  const size_t name = path.rfind('/') + 1;
  if (const auto folder = std::string_view(path).substr(0, name); folder != folder_path_) {
    folder_ = open_without_links(std::string(folder), O_PATH | O_DIRECTORY);
    folder_path_ = folder;
  }
  Descriptor file(openat(folder_.number(), &path[name], reading_flags | O_NOFOLLOW | O_CLOEXEC));
  if (!file) {
    fail_on(path);
  }
  return file;
}

Descriptor open_directory(const std::string& path) {
  return open_without_links(path, O_RDONLY | O_DIRECTORY);
}

std::vector<DirectoryEntry> list_directory(const std::string& path) {
  return list_directory(open_directory(path), path);
}

std::vector<DirectoryEntry> list_directory(const Descriptor& folder, const std::string& path) {
  std::vector<DirectoryEntry> entries;
  alignas(dirent64) std::array<char, 32768> buffer;
  while (const long size = syscall(SYS_getdents64, folder.number(), buffer.data(), buffer.size())) {
    if (size < 0) {
      fail_on(path);
    }
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      offset += entry->d_reclen;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") {
        entries.push_back(
            {std::string(name), entry->d_type == DT_UNKNOWN
                                    ? status_in(folder, entry->d_name).value_or(FileStatus{}).kind
                                    : kind_of(DTTOIF(entry->d_type))});
      }
    }
  }
  std::sort(entries.begin(), entries.end(),
            [](const auto& left, const auto& right) { return left.name < right.name; });
  return entries;
}

size_t read_at(const Descriptor& file, uint64_t offset, char* buffer, size_t size) {
  size_t done = 0;
  while (done < size) {
    const ssize_t got =
        pread(file.number(), buffer + done, size - done, static_cast<off_t>(offset + done));
    if (got == 0) {
      break;
    }
    if (got < 0 && errno != EINTR) {
      fail_on("reading failed");
    }
    done += std::max<ssize_t>(got, 0);
  }
  return done;
}

size_t read_some(int descriptor, char* buffer, size_t size) {
  for (;;) {
    const ssize_t got = read(descriptor, buffer, size);
    if (got >= 0) {
      return got;
    }
    if (!retry_when_ready(descriptor, POLLIN)) {
      fail_on("reading failed");
    }
  }
}

std::string read_small_file(const std::string& path, size_t max_size) {
  const OpenFile file = open_regular(real_path(path));
  if (file.status.size > max_size) {
    fail("{}: larger than the limit of {} bytes for this kind of file", path, max_size);
  }
  std::string bytes(file.status.size, '\0');
  bytes.resize(read_at(file.descriptor, 0, bytes.data(), bytes.size()));
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = write(descriptor, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(put);
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (!retry_when_ready(descriptor, POLLOUT)) {
      fail_on("writing failed");
    }
  }
  return true;
}

} // namespace assay::os
