#include "masks/looks.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_label = 48;

bool is_figure(char byte) { return byte >= '0' && byte <= '9'; }
bool is_capital(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_small(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_letter(char byte) {
  return is_capital(byte) || is_small(byte) || static_cast<uint8_t>(byte) > 0x7F;
}

// `list` has a space before and after each word.
bool is_among(std::string_view word, std::string_view list) {
  return list.find(' ' + ascii_lower(word) + ' ') != npos;
}

// Figures and marks are left out, and a capital after a small letter starts a word.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t begin = 0, end = 1; begin < text.size(); begin = end++) {
    if (is_letter(text[begin])) {
      while (end < text.size() && is_letter(text[end]) &&
             !(is_capital(text[end]) && is_small(text[end - 1]))) {
        ++end;
      }
      words.push_back(text.substr(begin, end - begin));
    }
  }
  return words;
}

// Not a date, nor an amount with spaces between its thousands.
bool is_for_dialling(std::string_view value) {
  if (value.find_first_not_of("0123456789+-() ") != npos) {
    return false;
  }
  const size_t first = value.find_first_of("- ");
  const size_t last = value.find_last_of("- ");
  const bool is_date = value.size() <= 10 && last != npos && last - first > 1 && last - first < 4 &&
                       value[first] == '-' && first != 3;
  const bool has_thousands = value.find('-', 1) == npos && value.size() - last == 4;
  return value[0] == '+' || (value[0] == '(' && value.back() != ')') ||
         (first != npos && first > 0 && !is_date &&
          (value[0] == '0' || (first <= 3 && !has_thousands)));
}

} // namespace

Look look_of(std::string_view value) {
  constexpr size_t longest_marker = 5;
  constexpr std::ptrdiff_t fewest_to_dial = 7;
  value = trim(value);
  const std::ptrdiff_t figures = std::ranges::count_if(value, is_figure);
  if (figures == 0 && value.size() <= longest_marker) {
    if (is_among(value, "  - -- – — ? n/a #n/a na nan null none ")) {
      return Look::empty;
    }
    if (is_among(value, " true false ")) {
      return Look::figure;
    }
  }
  if (value.find('@', 1) != npos && value.find(' ') == npos) {
    return Look::contact;
  }
  if (figures >= fewest_to_dial && (figures == std::ssize(value) || is_for_dialling(value))) {
    return figures == std::ssize(value) ? Look::digits : Look::contact;
  }
  // A unit or a currency may go with a figure.
  constexpr std::ptrdiff_t longest_unit = 3;
  return figures > 0 && std::ranges::count_if(value, is_letter) <= longest_unit ? Look::figure
                                                                                : Look::word;
}

bool is_label(const Mask& mask, std::string_view value) {
  constexpr size_t most_words = 4;
  if (value.size() > longest_label || !mask.hides(value) || value.find_first_of("@{[") == 0 ||
      look_of(value) == Look::contact) {
    return false;
  }
  const std::vector<std::string_view> words = words_of(value.substr(0, value.find('(', 1)));
  if (std::ranges::any_of(words, [](auto word) { return is_among(word, " by per via on "); })) {
    return false;
  }
  // The name must come last, but for words that say which one is meant.
  for (size_t left = words.size() <= most_words ? words.size() : 0; left > 0; --left) {
    const std::string_view word = words[left - 1];
    const std::string_view before(value.begin(), word.begin());
    if (!mask.hides(before) || mask.hides(word)) {
      return mask.hides({value.begin(), word.end()});
    }
    if (!is_among(word, " address addresses addr number numbers no nr num home work office mobile "
                        "cell main primary secondary personal private business other list ")) {
      break;
    }
  }
  return false;
}

size_t label_size(const Mask& mask, std::string_view text) {
  for (size_t colon = text.find(": "); colon != npos; colon = text.find(": ", colon + 1)) {
    const size_t start = colon - std::min(colon, longest_label);
    const std::string_view before = text.substr(start, colon - start);
    if (is_label(mask, before.substr(before.find_last_of(",;|\t:") + 1))) {
      return colon + 2 < text.size() ? colon + 2 : 0;
    }
  }
  return 0;
}

Role role_of(std::string_view key) {
  constexpr std::string_view for_names =
      " name key field label attribute attr property prop parameter param question ";
  constexpr std::string_view for_values = " value values val answer string ";
  if (key == "#text" || key == "@content") {
    return Role::value;
  }
  const auto words = words_of(key.size() <= longest_label ? key : "");
  if (words.empty()) {
    return Role::none;
  }
  const bool is_plain = std::ranges::all_of(words, [&](std::string_view word) {
    return is_among(word, for_names) || is_among(word, for_values) ||
           is_among(word, " meta custom setting option column ");
  });
  if (is_among(words.back(), for_values)) {
    return is_plain ? Role::value : Role::loose_value;
  }
  if (is_among(words.back(), for_names)) {
    return is_plain ? Role::name : Role::loose_name;
  }
  return is_among(words.back(), " type kind system ") ? Role::loose_name : Role::none;
}

} // namespace assay
