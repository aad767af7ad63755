#include "scanning.hpp"

#include <assay/values/times.hpp>

#include <array>

namespace assay::values {
namespace {

constexpr int64_t second = 1'000'000;
constexpr int64_t minute = 60 * second;
constexpr int64_t hour = 60 * minute;
constexpr int64_t day = 24 * hour;
constexpr size_t microsecond_places = 6;
// With these bounds no sum of parts overflows.
constexpr size_t most_digits = 7;
constexpr size_t most_digits_in_time = 9;

// The digits after a point or a comma, if any follow one.
std::string_view take_fraction(std::string_view& text) {
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !is_digit(text[1])) {
    return {};
  }
  text.remove_prefix(1);
  return take_digits(text);
}

WrittenTime time_on(const Clock& clock) {
  return {clock.hours * hour + clock.minutes * minute + clock.seconds * second +
              fraction_in(clock.fraction, microsecond_places),
          static_cast<uint32_t>(clock.fraction.size()), clock.has_seconds};
}

// What follows the P.
std::optional<WrittenTime> iso_duration(std::string_view text) {
  struct Unit {
    char letter;
    int64_t size;
  };
  constexpr std::array<Unit, 5> units{
      {{'W', 7 * day}, {'D', day}, {'H', hour}, {'M', minute}, {'S', second}}};
  WrittenTime time{.has_seconds = true};
  bool is_past_t = false;
  bool has_part = false;
  for (const Unit& unit : units) {
    if (unit.size == hour && take(text, 'T')) {
      is_past_t = true;
      has_part = false;
    }
    std::string_view rest = text;
    const std::string_view whole = take_digits(rest, is_past_t ? most_digits_in_time : most_digits);
    const std::string_view fraction = take_fraction(rest);
    if (!whole.empty() && is_past_t == (unit.size < day) && take(rest, unit.letter)) {
      time.microseconds += value_of(whole) * unit.size +
                           fraction_in(fraction, microsecond_places) * (unit.size / second);
      time.fraction_digits = unit.size == second ? fraction.size() : 0;
      has_part = true;
      text = rest;
    }
  }
  return has_part && text.empty() ? std::optional(time) : std::nullopt;
}

// As Python, pandas and PostgreSQL put them before a clock: "1 day, " or "2 days ".
std::optional<int> take_days(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view digits = take_digits(rest, most_digits);
  if (digits.empty() || !rest.starts_with(" day")) {
    return std::nullopt;
  }
  rest.remove_prefix(4);
  take(rest, 's');
  take(rest, ',');
  take(rest, ' ');
  take(rest, '+');
  text = rest;
  return value_of(digits);
}

void append_padded(std::string& text, uint64_t number, size_t digits) {
  const std::string written = std::to_string(number);
  text.append(digits - std::min(digits, written.size()), '0').append(written);
}

} // namespace

std::optional<Clock> take_clock(std::string_view& text) {
  const std::string_view hours = take_digits(text, most_digits);
  if (hours.empty() || !take(text, ':')) {
    return std::nullopt;
  }
  const std::string_view minutes = take_digits(text, 3);
  Clock clock{.hours = value_of(hours), .minutes = value_of(minutes), .hour_digits = hours.size()};
  clock.has_seconds = take(text, ':');
  const std::string_view seconds = clock.has_seconds ? take_digits(text, 3) : "00";
  clock.seconds = value_of(seconds);
  if (clock.has_seconds) {
    clock.has_comma = text.starts_with(',');
    clock.fraction = take_fraction(text);
  }
  const bool fits =
      minutes.size() == 2 && clock.minutes < 60 && seconds.size() == 2 && clock.seconds <= 60;
  return fits ? std::optional(clock) : std::nullopt;
}

bool take_day_half(std::string_view& text, Clock& clock) {
  constexpr std::string_view narrow_space = "\u202F"; // which ICU puts before AM and PM
  std::string_view rest = text;
  rest.remove_prefix(rest.starts_with(narrow_space) ? narrow_space.size() : 0);
  take(rest, ' ');
  const char half = rest.empty() ? '\0' : to_lower(rest[0]);
  if (half == 'a' || half == 'p') {
    rest.remove_prefix(1);
    const bool has_points = take(rest, '.');
    if ((take(rest, 'm') || take(rest, 'M')) && (!has_points || take(rest, '.'))) {
      if (clock.hours < 1 || clock.hours > 12) {
        return false;
      }
      clock.hours = clock.hours % 12 + (half == 'p' ? 12 : 0);
      text = rest;
    }
  }
  return clock.hour_digits <= 2 && clock.hours < 24;
}

std::optional<WrittenTime> read_time_of_day(std::string_view text) {
  std::string_view rest = text;
  std::optional<Clock> clock = take_clock(rest);
  if (!clock) {
    rest = text;
    clock = Clock{.hours = value_of(take_digits(rest, 2))};
    // An hour alone is a time only with its AM or PM.
    if (rest.empty()) {
      return std::nullopt;
    }
  }
  return take_day_half(rest, *clock) && rest.empty() && clock->seconds < 60
             ? std::optional(time_on(*clock))
             : std::nullopt;
}

std::optional<WrittenTime> read_duration(std::string_view text) {
  const int sign = take(text, '-') ? -1 : 1;
  if (take(text, 'P')) {
    auto time = iso_duration(text);
    if (time) {
      time->microseconds *= sign;
    }
    return time;
  }
  const auto days = take_days(text);
  const auto clock = take_clock(text);
  if (!clock || !text.empty() || clock->seconds == 60) {
    return std::nullopt;
  }
  WrittenTime time = time_on(*clock);
  // In "-1 day, 23:00:00" the sign belongs to the days alone.
  time.microseconds = days ? day * sign * *days + time.microseconds : sign * time.microseconds;
  return time;
}

std::string clock_text(int64_t microseconds) {
  const auto bits = static_cast<uint64_t>(microseconds);
  const uint64_t size = microseconds < 0 ? -bits : bits;
  std::string text = microseconds < 0 ? "-" : "";
  append_padded(text, size / hour, 2);
  append_padded(text += ':', size % hour / minute, 2);
  append_padded(text += ':', size % minute / second, 2);
  if (size % second != 0) {
    append_padded(text += '.', size % second, microsecond_places);
    text.resize(text.find_last_not_of('0') + 1);
  }
  return text;
}

} // namespace assay::values
