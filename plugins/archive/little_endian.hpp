#pragma once

#include <cstdint>
#include <string_view>

namespace assay::archive {

// The number in `width` bytes at `offset`. Bytes past the end count as zero.
inline uint64_t little_endian(std::string_view bytes, uint64_t offset, unsigned width) {
  uint64_t value = 0;
  for (unsigned index = 0; index < width && offset + index < bytes.size(); ++index) {
    value |= uint64_t{static_cast<unsigned char>(bytes[offset + index])} << (8 * index);
  }
  return value;
}

} // namespace assay::archive
