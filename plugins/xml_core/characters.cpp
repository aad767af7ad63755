#include "xml_core/characters.hpp"

#include "common/utf8.hpp"

#include <algorithm>
#include <charconv>

namespace assay::xml {
namespace {

struct Range {
  char32_t first;
  char32_t last;
};

// Productions 4 and 4a, beyond ASCII.
constexpr Range name_starts[] = {{0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2FF},
                                 {0x370, 0x37D},   {0x37F, 0x1FFF},  {0x200C, 0x200D},
                                 {0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF},
                                 {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
constexpr Range name_insides[] = {{0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}};
// Production 2.
constexpr Range allowed[] = {
    {0x20, 0xD7FF}, {0x9, 0xA}, {0xD, 0xD}, {0xE000, 0xFFFD}, {0x10000, 0x10FFFF}};

template <size_t Count> bool within(const Range (&ranges)[Count], char32_t character) {
  return std::any_of(ranges, ranges + Count, [&](const Range& range) {
    return character >= range.first && character <= range.last;
  });
}

struct Character {
  char32_t value = 0;
  const char* end = nullptr;
};

Character read_multibyte(const char* next) {
  const auto lead = static_cast<unsigned char>(*next);
  const int size = std::countl_one(lead);
  char32_t value = lead & (0x7FU >> size);
  for (int index = 1; index < size; ++index) {
    value = value << 6U | (static_cast<unsigned char>(next[index]) & 0x3FU);
  }
  return {value, next + size};
}

Character read_reference(const char* ampersand) {
  if (ampersand[1] == '#') {
    const bool hex = ampersand[2] == 'x';
    const char* digits = ampersand + (hex ? 3 : 2);
    const char* end = digits;
    while (name_byte(end) >= NameByte::inner) {
      ++end;
    }
    uint32_t value = 0;
    const bool whole = std::from_chars(digits, end, value, hex ? 16 : 10).ptr == end;
    return whole && *end == ';' && within(allowed, value) ? Character{value, end + 1} : Character{};
  }
  constexpr std::pair<std::string_view, char32_t> entities[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  const char* end = skip_ascii_name(ampersand + 1);
  for (const auto& [name, value] : entities) {
    if (*end == ';' && std::string_view(ampersand + 1, end) == name) {
      return {value, end + 1};
    }
  }
  return {};
}

// In UTF-8 these are the control characters, U+FFFE and U+FFFF.
size_t find_forbidden(std::string_view bytes) {
  using namespace simd;
  for (size_t offset = 0; offset < bytes.size(); offset += block_size) {
    const char* next = bytes.data() + offset;
    const Bytes block = load(next);
    const Flags controls = any_of(hn::And(block, repeated(~0x1F)), 0);
    const Flags leads = any_of(block, '\xEF');
    if (bits(hn::Or(controls, leads)) == 0) {
      continue;
    }
    const Flags tails = hn::And(any_of(load(next + 1), '\xBF'),
                                any_of(hn::Or(load(next + 2), repeated(1)), '\xBF'));
    const unsigned hits =
        bits(hn::Or(hn::Xor(controls, any_of(block, '\n', '\r', '\t')), hn::And(leads, tails)));
    if (hits != 0) {
      return std::min(bytes.size(), offset + std::countr_zero(hits));
    }
  }
  return bytes.size();
}

} // namespace

const char* skip_name(const char* next) {
  for (const char* begin = next;;) {
    if (static_cast<unsigned char>(*next) >= 0x80) {
      const Character character = read_multibyte(next);
      if (!within(name_starts, character.value) &&
          (next == begin || !within(name_insides, character.value))) {
        return next;
      }
      next = character.end;
    } else if (name_byte(next) >= (next == begin ? NameByte::start : NameByte::inner)) {
      ++next;
    } else {
      return next;
    }
  }
}

const char* skip_reference(const char* ampersand) { return read_reference(ampersand).end; }

size_t allowed_prefix(std::string_view bytes) {
  bytes = bytes.substr(0, find_forbidden(bytes));
  return common::is_utf8(bytes) ? bytes.size() : common::find_bad_utf8(bytes);
}

void append_decoded(std::string& out, std::string_view raw, Written written) {
  for (const char* next = raw.begin(); next < raw.end();) {
    if (*next == '&' && written != Written::cdata) {
      const Character character = read_reference(next);
      append_utf8(out, character.value);
      next = character.end;
      continue;
    }
    char byte = *next++;
    if (byte == '\r') {
      next += next < raw.end() && *next == '\n' ? 1 : 0;
      byte = '\n';
    }
    out += written == Written::attribute && is_space(byte) ? ' ' : byte;
  }
}

void append_utf8(std::string& out, char32_t character) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  const unsigned following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xFF80U >> following | character >> (6 * following));
  for (unsigned left = following; left-- > 0;) {
    out += static_cast<char>(0x80U | (character >> (6 * left) & 0x3FU));
  }
}

} // namespace assay::xml
