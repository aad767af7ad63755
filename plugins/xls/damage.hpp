#pragma once

#include <assay/plugin.hpp>

namespace assay::xls {

// Thrown where the file cannot be read on, and reported by the workbook.
struct Damage {
  std::string_view code;
  std::string message;
  uint64_t offset = ASSAY_NO_OFFSET; // in the file
};

// The number at this offset, which the caller has checked. The format is little-endian, as are we.
template <typename Number> Number number_at(std::string_view bytes, size_t offset) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
  return number;
}

} // namespace assay::xls
