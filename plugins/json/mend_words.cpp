// Values and keys without quotes.
#include "json/mending.hpp"

#include <strings.h>

namespace assay::json {
namespace {

struct Spelling {
  std::string text;
  Certainty certainty = Certainty::syntax;
  std::string_view reason{};
};

bool is_word_in_any_case(std::string_view word, std::string_view known) {
  return word.size() == known.size() && strncasecmp(word.data(), known.data(), word.size()) == 0;
}

bool is_json_number(std::string_view word) {
  if (word.empty()) {
    return false;
  }
  const Stop stop = scan_number(word.begin(), word.end());
  return !stop.failed() && stop.at == word.end();
}

std::string_view without_sign(std::string_view word) {
  return word.substr(word.starts_with('+') || word.starts_with('-') ? 1 : 0);
}

std::optional<Spelling> respell_constant(std::string_view word) {
  constexpr std::string_view reason = "wrote a constant as JSON spells it";
  for (const std::string_view constant : {"true", "false", "null"}) {
    if (is_word_in_any_case(word, constant)) {
      return Spelling{std::string(constant), Certainty::syntax, reason};
    }
  }
  if (word == "None") {
    return Spelling{"null", Certainty::syntax, reason};
  }
  if (word == "undefined") {
    return Spelling{"null", Certainty::guess, "wrote null for a value that is not defined"};
  }
  for (const std::string_view name : {"nan", "inf", "infinity"}) {
    if (is_word_in_any_case(without_sign(word), name)) {
      return Spelling{"null", Certainty::loss, "wrote null for a number that is not finite"};
    }
  }
  return std::nullopt;
}

// A plus sign, a point with digits on one side only, or hexadecimal digits.
std::optional<Spelling> respell_number(std::string_view word) {
  constexpr std::string_view reason = "wrote a number in JSON's form";
  std::string text = word.starts_with('-') ? "-" : "";
  word = without_sign(word);
  if (word.starts_with("0x") || word.starts_with("0X")) {
    uint64_t value = 0;
    const auto [stop, error] = std::from_chars(word.begin() + 2, word.end(), value, 16);
    if (error != std::errc{} || stop != word.end()) {
      return std::nullopt;
    }
    return Spelling{text + std::to_string(value), Certainty::syntax, reason};
  }
  const char* point = skip_digits(word.begin(), word.end());
  const bool has_point = point < word.end() && *point == '.';
  const bool has_whole = point > word.begin();
  const bool has_fraction = has_point && point + 1 < word.end() && is_digit(point[1]);
  if (!has_whole && !has_fraction) {
    return std::nullopt;
  }
  const size_t head = point - word.begin() + (has_point ? 1 : 0);
  text.append(has_whole ? "" : "0").append(word.substr(0, head));
  text.append(has_point && !has_fraction ? "0" : "").append(word.substr(head));
  // The scanner reads a whole block at a time.
  text.reserve(text.size() + Block::size);
  return is_json_number(text) ? std::optional(Spelling{text, Certainty::syntax, reason})
                              : std::nullopt;
}

std::optional<Spelling> respell(std::string_view word) {
  const auto constant = respell_constant(word);
  return constant ? constant : respell_number(word);
}

std::optional<Spelling> complete(std::string_view word) {
  constexpr std::string_view reason = "ended a value that was cut off";
  for (const std::string_view start : {"true", "false", "null", "True", "False", "None"}) {
    if (start.starts_with(word)) {
      return Spelling{respell_constant(start)->text, Certainty::guess, reason};
    }
  }
  const std::string_view number = word.substr(0, word.find_last_not_of("eE+-") + 1);
  if (word == "-" || is_json_number(number)) {
    return Spelling{std::string(word == "-" ? "null" : number), Certainty::guess, reason};
  }
  return std::nullopt;
}

// The word at `at`, unless it is only the start of some text, such as a time or an address.
std::string_view whole_word(const char* at, const char* end) {
  const char* stop = at + word_size(at, end);
  const bool goes_on = stop < end && has_any(":/#%&=(", {stop, 1}) && !starts_comment(stop, end);
  return {at, goes_on ? at : stop};
}

// Text runs to the next comma, closing bracket, comment or line end.
const char* quote_text(Editor& editor, const char* begin, const char* end) {
  const char* at = begin;
  for (; at < end && !has_any(",]})\r\n", {at, 1}); ++at) {
    if (at > begin && is_space(at[-1]) && starts_comment(at, end)) {
      break;
    }
    if (is_control(*at) || has_any("\"[{(\\`", {at, 1}) || has_word(at, end, ": ")) {
      throw BeyondRepair{begin, "found text that is no value, and has no clear end"};
    }
  }
  const std::string_view text = trim_end({begin, at});
  const bool is_wordy =
      std::ranges::any_of(text, [](char byte) { return is_alphanumeric(byte); }) ||
      (!text.empty() && text[0] < 0 && !text.starts_with("…"));
  if (!is_wordy || text.starts_with(':') || text.starts_with("...") || !common::is_utf8(text)) {
    throw BeyondRepair{begin, "expected a value"};
  }
  constexpr std::string_view reason = "put quotes around text that had none";
  editor.insert(Certainty::guess, text.begin(), "\"", reason);
  editor.insert(Certainty::guess, text.end(), "\"", reason);
  return text.end();
}

} // namespace

size_t word_size(const char* at, const char* end) {
  const auto belongs = [&](const char* byte) {
    if (*byte < 0) {
      return quote_size(byte, end) + odd_space_size(byte, end) == 0;
    }
    return is_alphanumeric(*byte) || std::ranges::count(std::string_view("_$-+.@"), *byte) != 0;
  };
  const char* stop = at;
  while (stop < end && belongs(stop)) {
    ++stop;
  }
  return stop - at;
}

bool starts_bare_key(const char* at, const char* end) {
  const char* stop = at + word_size(at, end);
  return stop > at && next_token(stop, end) == ':';
}

bool starts_known_word(const char* at, const char* end) {
  return respell(whole_word(at, end)).has_value();
}

bool opens_data(const char* at, const char* end) {
  if (at >= end || (*at != '{' && *at != '[')) {
    return false;
  }
  const char bracket = *at++;
  const char first = next_token(at, end);
  if (at == end || first == closer_of(bracket) || quote_size(at, end) != 0 ||
      starts_comment(at, end) || odd_space_size(at, end) != 0) {
    return true;
  }
  return bracket == '{' ? starts_bare_key(at, end)
                        : first == '{' || first == '[' || starts_known_word(at, end);
}

const char* mend_word(Editor& editor, const char* at, const char* end, bool may_be_cut) {
  const std::string_view word = whole_word(at, end);
  if (is_json_number(word) || word == "true" || word == "false" || word == "null") {
    return word.end();
  }
  std::optional<Spelling> spelling = respell(word);
  if (!spelling && may_be_cut && !word.empty() && skip_space(word.end(), end) == end) {
    spelling = complete(word);
  }
  if (!spelling) {
    return quote_text(editor, at, end);
  }
  editor.replace(spelling->certainty, word, spelling->text, spelling->reason);
  return word.end();
}

} // namespace assay::json
