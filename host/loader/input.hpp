#pragma once

#include "os/memory.hpp"

#include <memory>

namespace assay {

// The bytes that a plugin works on, padded as the ABI promises.
class Input {
public:
  static Input from_file(const std::string& path);
  static Input from_file(const std::string& path, os::OpenFile opened);
  // An open file with no path, such as spooled standard input. `name` picks its format.
  static Input from_descriptor(os::Descriptor file, std::string name);
  static Input from_bytes(std::string_view bytes, std::string name);

  std::string_view bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  // Empty unless the bytes are those of the file at this path.
  std::string_view path() const { return on_disk_ ? std::string_view(name_) : ""; }
  const os::FileStatus& status() const { return file_.status; }

  // Lets the system drop the pages of these bytes.
  void release(size_t begin, size_t end) const;
  // Throws Error if the file is no longer what was opened.
  void require_unchanged() const;

  // This input converted from `encoding` to UTF-8. If some bytes do not decode, it ends before them
  // and `whole` is false.
  Input decoded(const std::string& encoding, bool& whole) const;

private:
  static Input from_open_file(os::OpenFile file, std::string name);
  char* allocate(size_t size);

  std::string name_;
  bool on_disk_ = false;
  os::OpenFile file_;
  std::unique_ptr<char[]> buffer_;
  os::Mapping mapping_;
  std::string_view bytes_;
};

} // namespace assay
