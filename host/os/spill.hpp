// Bytes that may not fit in memory, for a process that can make no file of its own.
#pragma once

#include "os/memory.hpp"

#include <mutex>

namespace assay::os {

// A scratch file or, if the temporary folder cannot be written to, a file in memory.
Descriptor spill_descriptor();

// One sparse file, lent out in extents. Any thread may use it.
class SpillFile {
public:
  explicit SpillFile(Descriptor file) : file_(std::move(file)) {}

private:
  friend class SpilledBytes;

  uint64_t take();
  void give_back(uint64_t extent);

  Descriptor file_;
  std::mutex mutex_; // guards what follows
  std::vector<uint64_t> free_;
  uint64_t end_ = 0;
};

class SpilledBytes {
public:
  explicit SpilledBytes(SpillFile& file) : file_(file) {}
  SpilledBytes(const SpilledBytes&) = delete;
  SpilledBytes& operator=(const SpilledBytes&) = delete;
  ~SpilledBytes();

  void append(std::string_view bytes);
  // It must not outlive this.
  Mapping map() const;

private:
  SpillFile& file_;
  std::vector<uint64_t> extents_;
  size_t size_ = 0;
};

} // namespace assay::os
