// Reading files and folders. Failures throw Error with the path, the cause and the next step.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay::os {

constexpr int standard_input = 0;
constexpr int standard_output = 1;
constexpr int standard_error = 2;

class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  Descriptor duplicate() const;
  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_ = -1;
};

enum class FileKind : uint8_t { regular, directory, link, special };

// Two equal statuses are the same file with, as far as the system can tell, the same contents.
struct FileStatus {
  FileKind kind = FileKind::special;
  uint32_t mode = 0;
  uint64_t size = 0;
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;

  bool operator==(const FileStatus&) const = default;
  // Text that differs whenever the statuses do, for cache keys and digests.
  std::string identity() const;
};

// Throws the Error for the current errno.
[[noreturn]] void fail_on(std::string_view path);

FileStatus status_of(const Descriptor& file);
// These do not follow a link in the last component. Nothing if there is no such entry.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> status_in(const Descriptor& folder, const char* name);

// Follows every link.
std::string real_path(const std::string& path);
std::optional<std::string> real_path_if_exists(const std::string& path);

struct OpenFile {
  Descriptor descriptor;
  FileStatus status;
};

// These take an absolute path, and refuse a link in any component in the very call that opens.
OpenFile open_regular(const std::string& path);
Descriptor open_directory(const std::string& path);

struct DirectoryEntry {
  std::string name;
  FileKind kind;
};
// Sorted by name.
std::vector<DirectoryEntry> list_directory(const std::string& path);
std::vector<DirectoryEntry> list_directory(const Descriptor& folder, const std::string& path);

// Fills `buffer` unless the file ends first, and returns the bytes read.
size_t read_at(const Descriptor& file, uint64_t offset, char* buffer, size_t size);
// Returns 0 at the end of the stream.
size_t read_some(int descriptor, char* buffer, size_t size);
// For the owner's own configuration: follows links.
std::string read_small_file(const std::string& path, size_t max_size);
// False if the reader has gone.
bool write_all(int descriptor, std::string_view bytes);

} // namespace assay::os
