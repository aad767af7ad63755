#include "masks/looks.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_label = 48;
constexpr std::ptrdiff_t fewest_to_dial = 7;
// Words after a name that say which one is meant.
constexpr std::string_view qualifiers =
    " address addresses addr number numbers no nr num home work office mobile cell main primary "
    "secondary personal private business other list ";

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

// The number that starts a value, less an extension, a remark or a second number.
std::string_view leading_number(std::string_view value) {
  value.remove_prefix(value.starts_with("tel:") ? 4 : 0);
  const std::string_view number = value.substr(0, value.find_first_not_of("0123456789+-()./ "));
  const std::string rest = ascii_lower(value.substr(number.size(), 3));
  const bool ends_well = rest.empty() || number.ends_with(' ') || number.ends_with('(') ||
                         rest == "ext" || rest.starts_with(", ") || rest.find_first_of("x#;") == 0;
  return ends_well ? number.substr(0, number.find_last_not_of("( ") + 1) : "";
}

bool starts_with_date(std::string_view number) {
  const std::string_view day = number.substr(0, number.find(' '));
  const size_t first = day.find_first_of("-./");
  const size_t last = day.find_last_of("-./");
  return day.size() <= 10 && first != npos && first != 3 && last - first > 1 && last - first < 4 &&
         day[first] == day[last];
}

// But "+1.5550100199" is how registries write a number.
bool is_decimal(std::string_view number) {
  constexpr size_t fewest_after_country = 9;
  const size_t point = number.find('.');
  if (point == npos || point != number.rfind('.') ||
      number.find_first_of("-/)", 1) < number.size() - 1) {
    return false;
  }
  const size_t places = number.size() - point - 1;
  return number.find(' ') == npos ? number[0] != '+' || places < fewest_after_country : places <= 3;
}

// Not a date, a decimal, nor an amount with a sign or with marks between its thousands.
bool is_for_dialling(std::string_view value) {
  const std::string_view number = leading_number(value);
  const std::ptrdiff_t figures = std::ranges::count_if(number, is_figure);
  if (figures < fewest_to_dial || starts_with_date(number) || is_decimal(number)) {
    return false;
  }
  const size_t first = number.find_first_of("-./ ");
  if (number[0] == '+' || (number[0] == '(' && number.back() != ')')) {
    return first != npos || figures > fewest_to_dial;
  }
  if (first == npos) {
    return is_figure(number[0]) && is_unlike_amount(number) &&
           std::ranges::count_if(value, is_figure) > figures;
  }
  const bool has_thousands =
      number.find_first_of("-/", 1) == npos && number.size() - number.find_last_of(". ") == 4;
  return is_figure(number[0]) && (number[0] == '0' || (first <= 3 && !has_thousands));
}

std::vector<std::string_view> words_of_label(std::string_view label) {
  return words_of(label.substr(0, label.find('(', 1)));
}

} // namespace

Look look_of(std::string_view value) {
  constexpr size_t longest_marker = 5;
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
  const std::vector<std::string_view> words = words_of_label(value);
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
    if (!is_among(word, qualifiers)) {
      break;
    }
  }
  return false;
}

Topic topic_of(std::string_view label) {
  std::vector<std::string_view> words = words_of_label(label);
  while (!words.empty() && is_among(words.back(), qualifiers)) {
    words.pop_back();
  }
  const std::string_view last = words.empty() ? "" : words.back();
  if (is_among(last, " email emails mail mails ")) {
    return Topic::address;
  }
  return is_among(last, " phone phones ") ? Topic::number : Topic::other;
}

bool fits(Topic topic, std::string_view value) {
  return topic == Topic::address
             ? value.find('@') != npos
             : topic == Topic::number && std::ranges::count_if(value, is_figure) >= fewest_to_dial;
}

bool is_unlike_amount(std::string_view digits) {
  constexpr size_t longest_amount = 8;
  digits = trim(digits);
  return digits.starts_with('0') || digits.size() > longest_amount;
}

bool names_a_line(std::string_view text) {
  return text.size() <= longest_label && std::ranges::any_of(words_of(text), [](auto word) {
           return is_among(word, " fax mobile cell tel telephone landline pager sms whatsapp home "
                                 "work emergency contact ");
         });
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
  constexpr std::string_view for_changes = " old new previous current original before after ";
  constexpr std::string_view for_contacts =
      " contact address addr number num info detail details to from recipient response ";
  if (key == "#text" || key == "@content") {
    return Role::value;
  }
  const auto words = words_of(key.size() <= longest_label ? key : "");
  if (words.empty()) {
    return Role::none;
  }
  const auto is_plain_word = [&](std::string_view word) {
    return is_among(word, for_names) || is_among(word, for_values) || is_among(word, for_changes) ||
           is_among(word, " meta custom setting option column ");
  };
  const bool is_plain = std::ranges::all_of(words, is_plain_word);
  if (is_plain && is_among(words.back(), for_changes)) {
    return Role::value;
  }
  if (is_among(words.back(), for_values)) {
    return is_plain ? Role::value : Role::loose_value;
  }
  if (is_among(words.back(), for_names)) {
    return is_plain ? Role::name : Role::loose_name;
  }
  if (is_among(words.back(), " type kind system ")) {
    return Role::loose_name;
  }
  const bool is_for_contacts =
      is_among(words.back(), for_contacts) && std::ranges::all_of(words, [&](auto word) {
        return is_among(word, for_contacts) || is_plain_word(word);
      });
  return is_for_contacts ? Role::contact : Role::none;
}

bool pair_hides(Role name, std::string_view label, Role value, Look look, std::string_view text) {
  if (look == Look::empty || look == Look::contact) {
    return look == Look::contact;
  }
  const Topic topic = topic_of(label);
  if (look == Look::word) {
    return value != Role::contact || fits(topic, text);
  }
  if (topic != Topic::other && !fits(topic, text)) {
    return false;
  }
  if (value == Role::loose_value) {
    return topic == Topic::number && look == Look::digits && is_unlike_amount(text);
  }
  return look == Look::digits || (name == Role::name && value == Role::value);
}

} // namespace assay
