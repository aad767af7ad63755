// The lexical rules of RFC 8259. Vector loads reach past `end`, into the input's padding.
#pragma once

#include "common/simd.hpp"

#include <assay/plugin.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace assay::json {

// How much input passes between two reports of progress.
constexpr size_t stride = size_t{1} << 20U;

enum class Problem : uint8_t {
  none,
  value, // this and the next five name what was expected
  key,
  colon,
  array_separator,
  object_separator,
  end,
  open_string,
  control_character,
  escape,
  encoding,
  number,
  too_deep,
};

// Where a scan stopped: after what it accepted, or on its problem.
struct Stop {
  const char* at;
  Problem problem = Problem::none;
  bool escaped = false; // the string holds a backslash

  bool failed() const { return problem != Problem::none; }
};

inline bool is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}
inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
inline char closer_of(char bracket) { return static_cast<char>(bracket + ('}' - '{')); }

inline uint64_t offset_of(const sdk::Call& call, const char* at) {
  return at - call.bytes().data();
}
inline void finish_with(const sdk::Call& call, const char* begin, const char* end) {
  call.progress(offset_of(call, begin), offset_of(call, end));
}

// For text that a second look finds different.
[[noreturn]] inline void fail_as_changed() {
  throw std::runtime_error("the file changed while it was read");
}

// Sixteen bytes, and tests that give a bit for each.
class Block {
public:
  static constexpr size_t size = simd::block_size;
  static constexpr unsigned all = 0xFFFF;

  explicit Block(const char* at) : bytes_(simd::load(at)) {}

  template <char... Bytes> unsigned any_of() const {
    return simd::bits(simd::any_of(bytes_, Bytes...));
  }
  unsigned non_ascii() const { return simd::bits(simd::hn::Lt(bytes_, simd::repeated(0))); }
  unsigned digits() const { return simd::bits(simd::hn::AndNot(above('9'), above('0' - 1))); }
  // Quotes, backslashes, control characters and non-ASCII bytes.
  unsigned string_stops() const { return any_of<'"', '\\'>() | (simd::bits(above(' ' - 1)) ^ all); }

private:
  simd::Flags above(char byte) const { return simd::hn::Gt(bytes_, simd::repeated(byte)); }

  simd::Bytes bytes_;
};

inline size_t first_bit(unsigned bits) { return static_cast<unsigned>(std::countr_zero(bits)); }

// The first byte in [at, end) for which `test` gives no bit, or `end`.
template <typename Test>
[[gnu::always_inline]] inline const char* skip_while(const char* at, const char* end, Test test) {
  for (; at < end; at += Block::size) {
    if (const unsigned others = test(Block(at)) ^ Block::all; others != 0) {
      return std::min(at + first_bit(others), end);
    }
  }
  return end;
}

[[gnu::always_inline]] inline const char* skip_digits(const char* at, const char* end) {
  return skip_while(at, end, [](Block block) { return block.digits(); });
}

inline const char* skip_space(const char* at, const char* end) {
  return skip_while(at, end, [](Block block) { return block.any_of<' ', '\n', '\r', '\t'>(); });
}

// Moves `at` past white space and returns the byte there, or 0 at the end.
[[gnu::always_inline]] inline char next_token(const char*& at, const char* end) {
  if ((at < end) && *at > ' ') [[likely]] {
    return *at;
  }
  if (*at == ' ' && at[1] > ' ' && end - at > 1) {
    return *++at;
  }
  at = skip_space(at, end);
  return at < end ? *at : '\0';
}

// The length of the escape that starts with the backslash at `at`, or 0 if it is none of JSON's.
size_t escape_size(const char* at, const char* end);

// Whether the text, which starts with a backslash, ends before its escape does.
bool is_cut_escape(std::string_view rest);

// Scans from the start of a character inside a string.
Stop scan_rest_of_string(const sdk::Call& call, const char* at, const char* end);

// `at` is on the opening quote.
[[gnu::always_inline]] inline Stop scan_string(const sdk::Call& call, const char* at,
                                               const char* end) {
  ++at;
  for (int blocks = 0; blocks < 4; ++blocks, at += Block::size) {
    const Block block(at);
    if (const unsigned stops = block.string_stops(); stops != 0) [[likely]] {
      // The next token waits for this place, and the quotes alone give it sooner than all stops.
      const unsigned quotes = block.any_of<'"'>();
      if ((stops & -stops & quotes) != 0 && at + first_bit(quotes) < end) [[likely]] {
        return {at + first_bit(quotes) + 1};
      }
      at += first_bit(stops);
      break;
    }
  }
  return scan_rest_of_string(call, std::min(at, end), end);
}

// `at` is on a digit or a minus sign.
[[gnu::always_inline]] inline Stop scan_number(const char* at, const char* end) {
  // Most numbers lie within one block, which then serves all their runs of digits.
  const auto after_digits = [begin = at, end, others = ~Block(at).digits()](const char* from) {
    const char* stop = from + first_bit(others >> std::min<size_t>(from - begin, Block::size));
    if (stop < begin + Block::size && stop <= end) [[likely]] {
      return stop;
    }
    return skip_digits(from, end);
  };
  const char* digits = at + (*at == '-' ? 1 : 0);
  at = after_digits(digits);
  if (at == digits || (at - digits > 1 && *digits == '0')) {
    return {digits, Problem::number};
  }
  if (at < end && *at == '.') {
    digits = at + 1;
    at = after_digits(digits);
  }
  if (at != digits && at < end && (*at | 0x20) == 'e') [[unlikely]] {
    digits = at + (end - at > 1 && (at[1] == '+' || at[1] == '-') ? 2 : 1);
    at = after_digits(digits);
  }
  return {at, at == digits ? Problem::number : Problem::none};
}

inline bool has_word(const char* at, const char* end, std::string_view word) {
  return static_cast<size_t>(end - at) >= word.size() &&
         std::memcmp(at, word.data(), word.size()) == 0;
}

// A string that `scan_string` accepted, with its quotes.
struct Quoted {
  const char* begin;
  const char* end;
  bool escaped;

  std::string_view inside() const { return {begin + 1, end - 1}; }
  // The text that it stands for, in the input or in `scratch`. Eight more bytes can be read.
  std::string_view decoded(std::string& scratch) const {
    return escaped ? unescape(inside(), scratch) : inside();
  }

private:
  static std::string_view unescape(std::string_view text, std::string& scratch);
};

} // namespace assay::json
