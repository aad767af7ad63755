#pragma once

#include <assay/plugin.hpp>

namespace assay::common {

// The size of the UTF-8 byte order mark that `bytes` starts with: 3 or 0.
inline size_t bom_size(std::string_view bytes) { return bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

inline bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

// The first character boundary at or after `offset`, so that pieces can be checked apart.
size_t character_boundary(std::string_view bytes, size_t offset);

bool is_utf8(std::string_view bytes);

// The offset of the first byte that is not part of a valid character, or npos.
size_t find_bad_utf8(std::string_view bytes);

// Reports `text.encoding` at this offset of the input.
void report_bad_utf8(const sdk::Call& call, uint64_t offset);

// Checks the whole input, and reports the first fault.
bool require_utf8(const sdk::Call& call);

} // namespace assay::common
