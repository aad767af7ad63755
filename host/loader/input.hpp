#pragma once

#include "os/memory.hpp"

#include <memory>

namespace assay {

namespace os {
class SpillFile;
class SpilledBytes;
} // namespace os

// The bytes that a plugin works on, padded as the ABI promises.
class Input {
public:
  static Input from_file(const std::string& path);
  static Input from_file(const std::string& path, os::OpenFile opened);
  // An open file with no path, such as spooled standard input. `name` picks its format.
  static Input from_descriptor(os::Descriptor file, std::string name);
  static Input from_bytes(std::string_view bytes, std::string name);
  static Input from_spill(std::shared_ptr<os::SpilledBytes> bytes, std::string name);

  std::string_view bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  // Empty unless the bytes are those of the file at this path.
  std::string_view path() const { return on_disk_ ? std::string_view(name_) : ""; }
  // Of the file on disk that the bytes come from.
  const os::FileStatus& status() const { return outer_ ? outer_->status() : file_.status; }

  // The format or extension that it is read as; empty if its name and first bytes decide.
  const std::string& format() const { return format_; }
  void set_format(std::string format) { format_ = std::move(format); }

  // Whether the bytes are what the compressed file of this name holds.
  bool is_unpacked() const { return is_unpacked_; }
  void set_unpacked() { is_unpacked_ = true; }
  // What sizes and hashes are of: the file before it was unpacked.
  const Input& stored() const { return is_unpacked_ && outer_ ? *outer_ : *this; }
  // The compressed file or the archive that the bytes were taken from.
  void set_outer(Input outer) { outer_ = std::make_unique<Input>(std::move(outer)); }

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
  std::string format_;
  bool on_disk_ = false;
  bool is_unpacked_ = false;
  std::unique_ptr<Input> outer_;
  os::OpenFile file_;
  std::unique_ptr<char[]> buffer_;
  std::shared_ptr<os::SpilledBytes> spilled_;
  os::Mapping mapping_;
  std::string_view bytes_;
};

} // namespace assay
