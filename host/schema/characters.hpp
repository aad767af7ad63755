#pragma once

#include <string_view>

namespace assay::schema {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
inline bool is_alphanumeric(char letter) { return is_letter(letter) || is_digit(letter); }
inline bool is_hex_digit(char letter) {
  return is_digit(letter) || (is_letter(letter) && (letter | 0x20) <= 'f');
}
inline bool is_ascii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }
inline bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

template <typename Test> bool consists_of(std::string_view text, Test test) {
  for (const char letter : text) {
    if (!test(letter)) {
      return false;
    }
  }
  return true;
}

// Whether each stretch between separators passes.
template <typename Test> bool each_part(std::string_view text, char separator, Test test) {
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    if (!test(text.substr(0, end))) {
      return false;
    }
    text.remove_prefix(end + 1);
  }
  return test(text);
}

// Drops `prefix` from `text` if it is there.
inline bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

} // namespace assay::schema
