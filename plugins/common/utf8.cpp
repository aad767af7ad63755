#include "common/utf8.hpp"

#include <simdjson.h>

namespace assay::common {
namespace {

constexpr size_t longest_character = 4;
constexpr size_t piece_size = size_t{1} << 20U;

} // namespace

size_t character_boundary(std::string_view bytes, size_t offset) {
  const size_t limit = offset + longest_character - 1;
  while (offset < bytes.size() && offset < limit && is_continuation(bytes[offset])) {
    ++offset;
  }
  return std::min(offset, bytes.size());
}

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes.data(), bytes.size()); }

size_t find_bad_utf8(std::string_view bytes) {
  // The vector check gives no place, so narrow down: by blocks, then by characters.
  size_t offset = 0;
  for (size_t step = piece_size; step >= 64 && offset < bytes.size();) {
    const size_t end = character_boundary(bytes, offset + step);
    if (is_utf8(bytes.substr(offset, end - offset))) {
      offset = end;
    } else {
      step /= 8;
    }
  }
  for (size_t size = 1; offset < bytes.size();) {
    if (is_utf8(bytes.substr(offset, size))) {
      offset += size;
      size = 1;
    } else if (++size > longest_character) {
      return offset;
    }
  }
  return std::string_view::npos;
}

void report_bad_utf8(const sdk::Call& call, uint64_t offset) {
  call.error({.code = "text.encoding",
              .message = "the bytes here are not UTF-8",
              .help = "save the file as UTF-8, or name its encoding (--encoding, the encoding "
                      "argument or the policy), such as windows-1252 or utf-16",
              .offset = offset});
}

bool require_utf8(const sdk::Call& call) {
  const std::string_view bytes = call.bytes();
  for (size_t begin = 0; begin < bytes.size();) {
    const size_t end = character_boundary(bytes, begin + piece_size);
    const size_t bad = find_bad_utf8(bytes.substr(begin, end - begin));
    if (bad != std::string_view::npos) {
      report_bad_utf8(call, begin + bad);
      return false;
    }
    call.progress(begin, end);
    begin = end;
  }
  return true;
}

} // namespace assay::common
