#include "masks/names.hpp"

#include "base/text.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/dates.hpp>
#include <assay/values/words.hpp>

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr std::array<std::string_view, 15> words_for_labels{
    "name",      "key",   "field",    "label", "attribute", "attr",   "property", "prop",
    "parameter", "param", "question", "type",  "kind",      "system", "column"};
constexpr std::array<std::string_view, 11> words_for_values{"value",  "values",  "val",  "answer",
                                                            "string", "content", "old",  "new",
                                                            "before", "after",   "#text"};
// As in `meta_key`, `fieldName` and `old_value`.
constexpr std::array<std::string_view, 6> qualifiers{"meta",   "custom",   "setting",
                                                     "option", "previous", "current"};

template <typename Words> bool is_among(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool is_name_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '-' ||
         byte == ' ' || (byte & 0x80) != 0;
}

} // namespace

PairRole pair_role_of(std::string_view key) {
  constexpr size_t longest_key = 32;
  std::string letters = ascii_lower(key.size() <= longest_key ? key : "");
  std::erase_if(letters, [](char byte) {
    return std::string_view("@_- ").find(byte) != std::string_view::npos;
  });
  const std::string_view name = letters;
  for (size_t at = 0; at < name.size(); ++at) {
    const std::string_view first = name.substr(0, at);
    if (at > 0 && !is_among(qualifiers, first) && !is_among(words_for_labels, first) &&
        !is_among(words_for_values, first)) {
      continue;
    }
    if (is_among(words_for_labels, name.substr(at))) {
      return PairRole::label;
    }
    if (is_among(words_for_values, name.substr(at))) {
      return PairRole::value;
    }
  }
  return PairRole::none;
}

std::optional<Hiding> judge_labelled(const Mask& mask, std::string_view label,
                                     std::string_view value) {
  if (label.size() > longest_label || trim(value).empty()) {
    return std::nullopt;
  }
  const Mask::Rule rule = mask.rule_for(label);
  if (rule == Mask::Rule::hide) {
    return Hiding{kind_of_hidden(label)};
  }
  const detect::Detector* detector = mask.detector();
  if (rule == Mask::Rule::detect && detector != nullptr && detector->suggested_by(label)) {
    if (const auto kind = detector->judge_value(label, value)) {
      return Hiding{kind};
    }
  }
  return std::nullopt;
}

bool overrules_default_name(std::string_view value) {
  static const std::vector<std::string> flags{"yes", "no", "y", "n", "on", "off", "t", "f"};
  constexpr std::ptrdiff_t fewest_to_dial = 7;
  value = trim(value);
  if (values::is_missing_marker(value) || values::read_boolean(value).has_value() ||
      (value.size() <= 3 && contains(flags, ascii_lower(value)))) {
    return true;
  }
  const bool is_figure = value.find_first_not_of("0123456789.,%") == std::string_view::npos;
  return (is_figure && std::ranges::count_if(value, values::is_digit) < fewest_to_dial) ||
         values::WrittenDate::read(value).has_value();
}

std::optional<detect::Kind> kind_of_hidden(std::string_view name) {
  static const detect::Detector of_every_kind;
  return of_every_kind.suggested_by(name);
}

bool mentions_masked_name(const Mask& mask, std::string_view text) {
  for (size_t begin = 0; begin < text.size() && !mask.empty();) {
    const auto end = static_cast<size_t>(
        std::find_if_not(text.begin() + begin, text.end(), is_name_byte) - text.begin());
    const std::string phrase = as_utf8(text.substr(begin, end - begin));
    const auto is_masked = [&](const std::string& name) {
      return !name.empty() && mask.hides(name);
    };
    if (is_masked(phrase) || (phrase.find(' ') != std::string::npos &&
                              std::ranges::any_of(split(phrase, ' '), is_masked))) {
      return true;
    }
    begin = end + 1;
  }
  return false;
}

} // namespace assay
