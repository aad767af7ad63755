// Tests on single bytes and short words, the same in every locale.
#pragma once

#include <algorithm>
#include <string_view>

namespace assay::values {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

constexpr char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

// Without spaces, tabs and line ends at either end.
constexpr std::string_view trim(std::string_view text) {
  const auto is_blank = [](char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  };
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

} // namespace assay::values
