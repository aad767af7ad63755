// Nearly every cell is written as <c r="B2" s="1" t="s"><v>7</v></c>, with or without s, t and v.
// That form is well formed as it stands, so it is read in one step. All else goes to the scanner.
#pragma once

#include <cstring>
#include <string_view>

namespace assay::xlsx {

struct PlainCell {
  // Returns the end of the cell at `next`, or null.
  const char* read(const char* next, const char* end) {
    // More than the longest form, so that no step needs to look for the end.
    constexpr ptrdiff_t room = 96;
    if (end - next < room || !skip(next, "<c r=\"")) {
      return nullptr;
    }
    address =
        take(next, 10, [](char byte) { return is_digit(byte) || (byte >= 'A' && byte <= 'Z'); });
    if (skip(next, "\" s=\"")) {
      style = take(next, 6, [](char byte) { return is_digit(byte); });
    }
    if (skip(next, "\" t=\"")) {
      type = take(next, 3, [](char byte) { return byte >= 'a' && byte <= 'z'; });
    }
    if (!skip(next, "\"><v>")) {
      return skip(next, "\"/>") ? next : nullptr;
    }
    has_value = true;
    value = take(next, 32, [](char byte) { return (byte >= '+' && byte <= '9') || byte == 'E'; });
    return skip(next, "</v></c>") ? next : nullptr;
  }

  std::string_view address;
  std::string_view style;
  std::string_view type;
  std::string_view value;
  bool has_value = false;

private:
  static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

  template <size_t Size> static bool skip(const char*& next, const char (&literal)[Size]) {
    const bool matches = std::memcmp(next, literal, Size - 1) == 0;
    next += matches ? Size - 1 : 0;
    return matches;
  }

  template <typename Test>
  static std::string_view take(const char*& next, ptrdiff_t most, Test test) {
    const char* begin = next;
    while (next - begin < most && test(*next)) {
      ++next;
    }
    return {begin, next};
  }
};

} // namespace assay::xlsx
