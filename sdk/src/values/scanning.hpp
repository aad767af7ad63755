// Steps that the scanners share. Each takes what it reads from the front of `text`.
#pragma once

#include <assay/values/ascii.hpp>

#include <cstdint>
#include <optional>

namespace assay::values {

inline bool take(std::string_view& text, char letter) {
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

inline std::string_view take_digits(std::string_view& text, size_t most = std::string_view::npos) {
  const std::string_view head = text.substr(0, most);
  const std::string_view digits =
      head.substr(0, std::ranges::find_if_not(head, is_digit) - head.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Of at most nine digits.
constexpr int value_of(std::string_view digits) {
  int number = 0;
  for (const char digit : digits) {
    number = number * 10 + (digit - '0');
  }
  return number;
}

// The digits after a decimal mark, as a count of tenths to the power of `places`.
constexpr int fraction_in(std::string_view digits, size_t places) {
  int number = value_of(digits.substr(0, places));
  for (size_t place = digits.size(); place < places; ++place) {
    number *= 10;
  }
  return number;
}

// Hours and minutes, perhaps with seconds and a fraction: "9:30", "36:15:00.25".
struct Clock {
  int hours = 0;
  int minutes = 0;
  int seconds = 0; // 60 in a leap second
  std::string_view fraction{};
  size_t hour_digits = 0;
  bool has_seconds = false;
  bool has_comma = false;
};
std::optional<Clock> take_clock(std::string_view& text);

// Applies an "AM" or "p.m." if one follows. False if the clock then shows no time of day.
bool take_day_half(std::string_view& text, Clock& clock);

} // namespace assay::values
