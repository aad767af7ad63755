#include "os/spill.hpp"

#include "base/error.hpp"
#include "os/pages.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace assay::os {
namespace {

constexpr size_t extent_size = size_t{16} << 20U;

} // namespace

Descriptor spill_descriptor() {
  try {
    return scratch_file();
  } catch (const Error&) {
    return memory_file();
  }
}

uint64_t SpillFile::take() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    return std::exchange(end_, end_ + extent_size);
  }
  const uint64_t extent = free_.back();
  free_.pop_back();
  return extent;
}

void SpillFile::give_back(uint64_t extent) {
  discard_range(file_, extent, extent_size);
  const std::lock_guard lock(mutex_);
  free_.push_back(extent);
}

SpilledBytes::~SpilledBytes() {
  for (const uint64_t extent : extents_) {
    file_.give_back(extent);
  }
}

void SpilledBytes::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t used = size_ % extent_size;
    if (used == 0) {
      extents_.push_back(file_.take());
    }
    const std::string_view piece = bytes.substr(0, extent_size - used);
    write_at(file_.file_, extents_.back() + used, piece);
    size_ += piece.size();
    bytes.remove_prefix(piece.size());
  }
}

Mapping SpilledBytes::map() const {
  // This only reserves the addresses; the extents then go over it.
  Mapping mapping(file_.file_, size_);
  for (size_t begin = 0; const uint64_t extent : extents_) {
    if (mmap(mapping.data() + begin, std::min(extent_size, size_ - begin), PROT_READ,
             MAP_PRIVATE | MAP_FIXED, file_.file_.number(),
             static_cast<off_t>(extent)) == MAP_FAILED) {
      fail_on("mapping a scratch file");
    }
    begin += extent_size;
  }
  return mapping;
}

} // namespace assay::os
