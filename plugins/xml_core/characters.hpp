// XML 1.0 (fifth edition) at the level of characters: names, references and their decoding.
#pragma once

#include "common/simd.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace assay::xml {

// Bytes given to the scanner must be followed by this many readable ones.
constexpr size_t padding = 32;

constexpr std::string_view spaces = " \t\r\n";

inline bool is_space(char byte) {
  return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r');
}

inline const char* skip_spaces(const char* next) {
  while (is_space(*next)) {
    ++next;
  }
  return next;
}

inline bool is_blank(std::string_view text) {
  return text.find_first_not_of(spaces) == std::string_view::npos;
}

// The first of three bytes, or a place at or past `end`.
inline const char* find_any(const char* next, const char* end, char one, char two, char three) {
  for (; next < end; next += simd::block_size) {
    const unsigned hits = simd::bits(simd::any_of(simd::load(next), one, two, three));
    if (hits != 0) {
      return next + std::countr_zero(hits);
    }
  }
  return next;
}

// `unusual` is a colon or a byte outside ASCII.
enum class NameByte : uint8_t { none, unusual, inner, start };

inline constexpr auto name_bytes = [] {
  std::array<NameByte, 256> kinds{};
  for (unsigned byte = 0; byte < kinds.size(); ++byte) {
    if (byte >= 0x80 || byte == ':') {
      kinds[byte] = NameByte::unusual;
    } else if (((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z') || byte == '_') {
      kinds[byte] = NameByte::start;
    } else if ((byte >= '0' && byte <= '9') || byte == '-' || byte == '.') {
      kinds[byte] = NameByte::inner;
    }
  }
  return kinds;
}();

inline NameByte name_byte(const char* at) { return name_bytes[static_cast<unsigned char>(*at)]; }

// The end of the ASCII name without a colon at `next`, which is `next` if there is none.
inline const char* skip_ascii_name(const char* next) {
  if (name_byte(next) == NameByte::start) {
    do {
      ++next;
    } while (name_byte(next) >= NameByte::inner);
  }
  return next;
}

// The same for a name in any script. The bytes are valid UTF-8.
const char* skip_name(const char* next);

// The end of the character reference or predefined entity at this `&`, or null if it is neither.
const char* skip_reference(const char* ampersand);

// The size of the longest start of `bytes` that is UTF-8 and has only characters that XML allows.
size_t allowed_prefix(std::string_view bytes);

enum class Written : uint8_t { text, cdata, attribute };

// Appends what accepted bytes stand for: references replaced and line ends normalised.
void append_decoded(std::string& out, std::string_view raw, Written written);

// Whether `append_decoded` could change these bytes, which are followed by padding.
inline bool needs_decoding(std::string_view raw, Written written) {
  const char* end = raw.data() + raw.size();
  return find_any(raw.data(), end, '&', '\r', '\r') < end ||
         (written == Written::attribute && find_any(raw.data(), end, '\n', '\t', '\t') < end);
}

void append_utf8(std::string& out, char32_t character);

} // namespace assay::xml
