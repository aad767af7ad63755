#include "yaml/core_schema.hpp"

#include <algorithm>

namespace assay::yaml {
namespace {

constexpr std::string_view standard_prefix = "tag:yaml.org,2002:";
constexpr size_t longest_converted = 1024;

// The name of a standard tag, such as "int"; else empty.
std::string_view standard_name(std::string_view tag) {
  return tag.starts_with(standard_prefix) ? tag.substr(standard_prefix.size()) : "";
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

bool take_one_of(std::string_view& rest, std::string_view letters) {
  const bool found = !rest.empty() && letters.find(rest[0]) != letters.npos;
  rest.remove_prefix(found ? 1 : 0);
  return found;
}

std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  return digits;
}

std::optional<Value> resolve_radix(const Event& scalar, std::string& decimal) {
  const bool hex = scalar.text.starts_with("0x");
  const std::string_view digits = scalar.text.substr(2);
  if (digits.empty() ||
      digits.find_first_not_of(hex ? "0123456789abcdefABCDEF" : "01234567") != digits.npos) {
    return std::nullopt;
  }
  if (digits.size() > longest_converted) {
    throw YamlError{ASSAY_SEVERITY_UNCHECKED,
                    {"yaml.number-limit", "a hexadecimal or octal number has more than 1024 digits",
                     "put it in quotes, so that it is text", scalar.begin}};
  }
  decimal = "0"; // lowest digit first
  for (const char& digit : digits) {
    int carry = 0;
    std::from_chars(&digit, &digit + 1, carry, 16);
    for (char& place : decimal) {
      carry += (place - '0') * (hex ? 16 : 8);
      place = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    for (; carry > 0; carry /= 10) {
      decimal += static_cast<char>('0' + carry % 10);
    }
  }
  std::reverse(decimal.begin(), decimal.end());
  return Value{ASSAY_EVENT_NUMBER, decimal};
}

std::optional<Value> resolve_decimal(std::string_view text, bool as_float, std::string& json) {
  const bool negative = text.starts_with('-');
  take_one_of(text, "+-");
  if (is_one_of(text, {".inf", ".Inf", ".INF"})) {
    return Value{ASSAY_EVENT_NUMBER, negative ? "-inf" : "inf"};
  }
  const std::string_view whole = take_digits(text);
  const bool has_point = take_one_of(text, ".");
  const std::string_view fraction = take_digits(text);
  const std::string_view exponent = text;
  if (take_one_of(text, "eE")) {
    take_one_of(text, "+-");
    if (take_digits(text).empty()) {
      return std::nullopt;
    }
  }
  if (!text.empty() || (whole.empty() && fraction.empty())) {
    return std::nullopt;
  }
  const std::string_view trimmed =
      whole.substr(std::min(whole.find_first_not_of('0'), whole.size()));
  json.assign(negative ? "-" : "").append(trimmed.empty() ? "0" : trimmed);
  const bool is_whole = !has_point && exponent.empty();
  if (has_point || (is_whole && as_float)) {
    json.append(".").append(fraction.empty() ? "0" : fraction);
  }
  json.append(exponent);
  return Value{ASSAY_EVENT_NUMBER, json, is_whole && whole.size() > 1 && whole[0] == '0'};
}

Value resolve_untagged(const Event& scalar, bool as_float, std::string& scratch) {
  const std::string_view text = scalar.text;
  const Value as_text{ASSAY_EVENT_STRING, text};
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) {
    return {ASSAY_EVENT_NULL};
  }
  if (text[0] > '9') {
    if (is_one_of(text, {"true", "True", "TRUE"})) {
      return {ASSAY_EVENT_TRUE};
    }
    return is_one_of(text, {"false", "False", "FALSE"}) ? Value{ASSAY_EVENT_FALSE} : as_text;
  }
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) {
    return {ASSAY_EVENT_NUMBER, "nan"};
  }
  return (text.starts_with("0x") || text.starts_with("0o")
              ? resolve_radix(scalar, scratch)
              : resolve_decimal(text, as_float, scratch))
      .value_or(as_text);
}

bool fits(uint32_t kind, std::string_view tag_name) {
  switch (kind) {
  case ASSAY_EVENT_NULL:
    return tag_name == "null";
  case ASSAY_EVENT_NUMBER:
    return tag_name == "int" || tag_name == "float";
  case ASSAY_EVENT_STRING:
    return false;
  default:
    return tag_name == "bool";
  }
}

} // namespace

Value resolve(const Event& scalar, std::string& scratch) {
  if (scalar.tag.empty() && scalar.plain) {
    return resolve_untagged(scalar, false, scratch);
  }
  const std::string_view name = standard_name(scalar.tag);
  if (is_one_of(name, {"null", "bool", "int", "float"})) {
    const Value value = resolve_untagged(scalar, name == "float", scratch);
    if (fits(value.kind, name)) {
      return value;
    }
  }
  return {.text = scalar.text,
          .lost_tag = !is_one_of(scalar.tag, {"", "!"}) && !is_one_of(name, {"str", "merge"})};
}

bool is_plain_collection_tag(std::string_view tag) {
  return is_one_of(tag, {"", "!"}) || is_one_of(standard_name(tag), {"seq", "map"});
}

} // namespace assay::yaml
