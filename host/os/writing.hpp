// Writing files so that each is always wholly old or wholly new. Paths are absolute, and a link in
// any of their folders is refused. Failures throw Error.
#pragma once

#include "os/file.hpp"

namespace assay::os {

// Makes the folder and any above it that are missing.
void make_folders(const std::string& path, uint32_t mode = 0777);

// A file in the making, in the folder of `path`. It leaves no trace unless it is published.
class PendingFile {
public:
  explicit PendingFile(std::string path, uint32_t mode = 0666);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const Descriptor& descriptor() const { return file_; }
  void write(std::string_view bytes);
  void write_contents_of(const Descriptor& source);
  // Its owner, group, mode, access list and `user.` attributes.
  void take_permissions_of(const Descriptor& original);
  // Waits until the bytes are on the disk.
  void flush();

  // Each flushes, and gives the file its name in one step. `publish_new` is false if that is taken.
  bool publish_new() { return publish_new(name_); }
  bool publish_new(const std::string& name);
  void replace();

private:
  void require(bool done) const;
  void prepare_to_publish();
  void finish_publishing();

  std::string path_;
  std::string name_;
  Descriptor folder_;
  Descriptor file_;
  std::string temporary_name_; // empty while the file has none
};

// Writes `bytes` to `path`, making its folders. A file that is there keeps its permissions, or, if
// `overwrite` is false, makes the result false.
bool write_file(const std::string& path, std::string_view bytes, bool overwrite,
                uint32_t mode = 0666);

// For reading and for writing at an offset. It is made, for this user alone, if it is missing.
Descriptor open_private(const std::string& path);
void write_at(const Descriptor& file, uint64_t offset, std::string_view bytes,
              const std::string& path);
void truncate_file(const Descriptor& file, uint64_t size);
void rename_file(const std::string& from, const std::string& to);
void remove_file(const std::string& path);
bool is_writable(const std::string& path);

// Each keeps other processes from locking the file until the descriptor is closed.
void lock_file(const Descriptor& file);
bool try_lock_file(const Descriptor& file);

std::string random_bytes(size_t size);

} // namespace assay::os
