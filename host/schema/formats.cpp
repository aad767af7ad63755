#include "schema/formats.hpp"

#include "schema/addresses.hpp"
#include "schema/characters.hpp"
#include "schema/decimal.hpp"
#include "schema/pattern.hpp"
#include "schema/uri.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

namespace assay::schema {
namespace {

// Takes exactly `size` digits that make a number up to `most`.
bool take_number(std::string_view& text, size_t size, int most, int& number) {
  if (text.size() < size || !consists_of(text.substr(0, size), is_digit)) {
    return false;
  }
  number = 0;
  for (const char digit : text.substr(0, size)) {
    number = number * 10 + digit - '0';
  }
  text.remove_prefix(size);
  return number <= most;
}

bool take_digits(std::string_view& text) {
  const size_t before = text.size();
  while (!text.empty() && is_digit(text[0])) {
    text.remove_prefix(1);
  }
  return text.size() < before;
}

bool is_date(std::string_view text) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (!take_number(text, 4, 9999, year) || !take(text, "-") || !take_number(text, 2, 12, month) ||
      !take(text, "-") || !take_number(text, 2, 31, day) || !text.empty()) {
    return false;
  }
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const std::array days{0, 31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return day >= 1 && day <= days.at(static_cast<size_t>(month));
}

// ISO 8601 lets the zone be left out or shortened; RFC 3339 does not.
enum class Standard : bool { rfc3339, iso8601 };

bool is_zone(std::string_view text, Standard standard, int& minutes_east) {
  if (text.empty() || text == "Z" || text == "z") {
    return !text.empty() || standard == Standard::iso8601;
  }
  const int sign = text[0] == '-' ? -1 : 1;
  int hours = 0;
  int minutes = 0;
  if (!(take(text, "+") || take(text, "-")) || !take_number(text, 2, 23, hours)) {
    return false;
  }
  const bool colon = take(text, ":");
  const bool fits = (colon || standard == Standard::iso8601) &&
                    ((!colon && text.empty()) || take_number(text, 2, 59, minutes));
  minutes_east = sign * (hours * 60 + minutes);
  return fits && text.empty();
}

template <Standard standard> bool is_time(std::string_view text) {
  constexpr int day = 24 * 60;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int east = 0;
  return take_number(text, 2, 23, hour) && take(text, ":") && take_number(text, 2, 59, minute) &&
         take(text, ":") && take_number(text, 2, 60, second) &&
         (!take(text, ".") || take_digits(text)) && is_zone(text, standard, east) &&
         (second < 60 || (hour * 60 + minute - east + day) % day == day - 1);
}

template <Standard standard> bool is_date_time(std::string_view text) {
  return text.size() > 11 && is_date(text.substr(0, 10)) &&
         is_one_of(text[10], standard == Standard::iso8601 ? "Tt " : "Tt") &&
         is_time<standard>(text.substr(11));
}

// Numbers with units that follow each other in `units` without a gap.
bool are_amounts(std::string_view text, std::string_view units) {
  std::string used;
  for (; take_digits(text); text.remove_prefix(1)) {
    if (text.empty()) {
      return false;
    }
    used += text[0];
  }
  return text.empty() && !used.empty() && units.find(used) != std::string_view::npos;
}

bool is_duration(std::string_view text) {
  if (!take(text, "P")) {
    return false;
  }
  const size_t time = text.find('T');
  if (time == std::string_view::npos) {
    return are_amounts(text, "YMD") || are_amounts(text, "W");
  }
  return (time == 0 || are_amounts(text.substr(0, time), "YMD")) &&
         are_amounts(text.substr(time + 1), "HMS");
}

bool is_uuid(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (at == 8 || at == 13 || at == 18 || at == 23 ? text[at] != '-' : !is_hex_digit(text[at])) {
      return false;
    }
  }
  return text.size() == 36;
}

bool is_pointer(std::string_view text) {
  for (size_t at = text.find('~'); at != std::string_view::npos; at = text.find('~', at + 1)) {
    if (at + 1 == text.size() || !is_one_of(text[at + 1], "01")) {
      return false;
    }
  }
  return text.empty() || text[0] == '/';
}

bool is_pointer_fragment(std::string_view text) {
  return text.starts_with('#') && is_uri_reference(text, Script::ascii) &&
         is_pointer(fragment_of(text));
}

bool is_relative_pointer(std::string_view text) {
  return (take(text, "0") || take_digits(text)) && (text == "#" || is_pointer(text));
}

bool is_uri_template(std::string_view text) {
  constexpr std::string_view name = R"((?:\w|%[\da-fA-F]{2})+)";
  static const std::string variable = fmt::format(R"({0}(?:\.{0})*(?::[1-9]\d{{0,3}}|\*)?)", name);
  static const Pattern pattern(
      R"(^(?:[^\x00-\x20\x7f"<>%\\^`{|}]|%[\da-fA-F]{2}|\{[+#./;?&=,!@|]?)" + variable + "(?:," +
          variable + R"()*\})*$)",
      "the format uri-template");
  return pattern.found_in(text);
}

bool is_base64(std::string_view text) {
  const size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  return text.size() % 4 == 0 &&
         consists_of(text.substr(0, text.size() - padding), [](char letter) {
           return is_alphanumeric(letter) || letter == '+' || letter == '/';
         });
}

template <typename Integer> bool fits_in(std::string_view text) {
  static const Decimal least(std::to_string(std::numeric_limits<Integer>::min()));
  static const Decimal most(std::to_string(std::numeric_limits<Integer>::max()));
  const Decimal number(text);
  return number.is_whole() && number >= least && number <= most;
}

bool is_anything(std::string_view /*text*/) { return true; }

template <bool (*Test)(std::string_view, Script), Script script>
bool in_script(std::string_view text) {
  return Test(text, script);
}

constexpr Format formats[] = {
    {"date", is_date, "2026-03-02"},
    {"time", is_time<Standard::rfc3339>, "09:30:00Z"},
    {"date-time", is_date_time<Standard::rfc3339>, "2026-03-02T09:30:00Z"},
    {"iso-time", is_time<Standard::iso8601>, "09:30:00"},
    {"iso-date-time", is_date_time<Standard::iso8601>, "2026-03-02T09:30:00"},
    {"duration", is_duration, "P3DT12H"},
    {"uri", in_script<is_uri, Script::ascii>, "https://example.com/a"},
    {"uri-reference", in_script<is_uri_reference, Script::ascii>, "../a#b"},
    {"iri", in_script<is_uri, Script::international>, "https://example.com/é"},
    {"iri-reference", in_script<is_uri_reference, Script::international>, "../é"},
    {"uri-template", is_uri_template, "/users/{id}"},
    {"url", is_url, "https://example.com/a"},
    {"email", in_script<is_email, Script::ascii>, "name@example.com"},
    {"idn-email", in_script<is_email, Script::international>, "name@example.com"},
    {"hostname", is_hostname, "www.example.com"},
    {"idn-hostname", is_idn_hostname, "bücher.example"},
    {"ipv4", is_ipv4, "192.0.2.1"},
    {"ipv6", is_ipv6, "2001:db8::1"},
    {"regex", is_regex, "^[a-z]+$"},
    {"uuid", is_uuid, "123e4567-e89b-42d3-a456-426614174000"},
    {"json-pointer", is_pointer, "/a/0"},
    {"json-pointer-uri-fragment", is_pointer_fragment, "#/a/0"},
    {"relative-json-pointer", is_relative_pointer, "1/a"},
    {"byte", is_base64, "aGVsbG8="},
    {"password", is_anything, ""},
    {"binary", is_anything, ""},
    {"int32", fits_in<int32_t>, "2147483647", true},
    {"int64", fits_in<int64_t>, "9223372036854775807", true},
    {"float", is_anything, "", true},
    {"double", is_anything, "", true},
};

} // namespace

const Format* find_format(std::string_view name) {
  for (const Format& format : formats) {
    if (format.name == name) {
      return &format;
    }
  }
  return nullptr;
}

} // namespace assay::schema
