#include "tables/dates.hpp"

#include "base/text.hpp"
#include "tables/numbers.hpp"

#include <array>
#include <chrono>

namespace assay::tables {
namespace {

// Digits, or the name of a month.
struct Part {
  int number = 0;
  size_t digits = 0;
  bool is_name = false;
};

bool is_letter(char letter) { return (letter | 32) >= 'a' && (letter | 32) <= 'z'; }

bool take(std::string_view& text, char letter) {
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

inline Part take_number(std::string_view& text) {
  Part part;
  const std::string_view head = text.substr(0, 5);
  for (; part.digits < head.size() && is_digit(head[part.digits]); ++part.digits) {
    part.number = part.number * 10 + (head[part.digits] - '0');
  }
  text.remove_prefix(part.digits);
  return part;
}

Part take_part(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  if (const Part part = take_number(text); part.digits > 0) {
    if (!text.empty() && text[0] >= 'a') {
      for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
        text.remove_prefix(text.starts_with(ending) ? 2 : 0);
      }
    }
    return part;
  }
  size_t size = 0;
  while (size < text.size() && is_letter(text[size])) {
    ++size;
  }
  const std::string word = ascii_lower(text.substr(0, size));
  for (size_t month = 0; month < months.size() && size >= 3; ++month) {
    if (months[month][0] == word[0] && months[month].starts_with(word)) {
      text.remove_prefix(size);
      return {static_cast<int>(month) + 1, 0, true};
    }
  }
  return {};
}

// Such as "/", ". " or ", ". Returns its first character, or 0.
char take_separator(std::string_view& text) {
  const char separator = text.empty() ? '\0' : text[0];
  if (separator != '-' && separator != '/' && separator != '.' && separator != ',' &&
      separator != ' ') {
    return 0;
  }
  text.remove_prefix(1);
  take(text, ' ');
  return separator;
}

// "Z", "+01:00" or nothing.
std::optional<std::string> zone_of(std::string_view text) {
  if (text.empty() || text == "Z") {
    return std::string(text);
  }
  if (text == "UTC" || text == "GMT") {
    return "Z";
  }
  std::string digits(text.substr(1));
  if (digits.size() == 5 && digits[2] == ':') {
    digits.erase(2, 1);
  }
  digits += digits.size() == 2 ? "00" : "";
  if ((text[0] != '+' && text[0] != '-') || digits.size() != 4 ||
      digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return text[0] + digits.insert(2, ":");
}

std::chrono::year_month_day in_calendar(const Day& day) {
  return std::chrono::year(day.year) / day.month / day.day;
}

char tens_of(int number) { return static_cast<char>('0' + number / 10); }
char ones_of(int number) { return static_cast<char>('0' + number % 10); }

} // namespace

std::optional<WrittenDate> WrittenDate::read(std::string_view text) {
  WrittenDate date;
  if (!date.read_day(text)) {
    return std::nullopt;
  }
  if (text.empty()) {
    return date;
  }
  date.time_separator_ = text[0];
  date.is_iso_ = date.is_iso_ && text[0] != ',';
  take(text, ',');
  return (take(text, 'T') || take(text, ' ')) && date.read_time(text) ? std::optional(date)
                                                                      : std::nullopt;
}

bool WrittenDate::read_day(std::string_view& text) {
  const size_t size = text.size();
  const Part first = take_part(text);
  separator_ = take_separator(text);
  if (separator_ == 0 || first.number == 0) {
    return false;
  }
  const Part second = take_part(text);
  const char second_separator = take_separator(text);
  const Part third = take_part(text);
  const bool has_name = first.is_name || second.is_name;
  if (second_separator == 0 || second.digits > 2 || third.digits == 0 ||
      (first.is_name && second.is_name) ||
      (!has_name && (separator_ != second_separator || separator_ == ' ' || separator_ == ','))) {
    return false;
  }
  fields_[0] = first.number;
  fields_[1] = second.number;
  fields_[2] = third.number;
  if (first.digits == 4) {
    order_ = DateOrder::ymd;
    is_iso_ =
        separator_ == '-' && second.digits == 2 && third.digits == 2 && size - text.size() == 10;
    return third.digits <= 2 && (separator_ != '.' || second.digits + third.digits == 4);
  }
  if (has_name) {
    order_ = first.is_name ? DateOrder::mdy : DateOrder::dmy;
  }
  short_year_ = third.digits == 2;
  // 1.2.10 is more likely a version.
  const bool may_be_short = has_name || separator_ == '/' || first.digits + second.digits == 4;
  return first.digits <= 2 &&
         (short_year_ ? may_be_short : third.digits == 4 && third.number >= 1000);
}

bool WrittenDate::read_time(std::string_view text) {
  Part hour = take_number(text);
  const Part minute = take(text, ':') ? take_number(text) : Part{};
  const bool has_seconds = take(text, ':');
  const Part second = has_seconds ? take_number(text) : Part{0, 2};
  std::string_view fraction;
  if (has_seconds && text.size() > 1 && text[0] == '.' && is_digit(text[1])) {
    fraction = text.substr(0, text.find_first_not_of("0123456789", 1));
    text.remove_prefix(fraction.size());
  }
  const std::string_view ending = text;
  take(text, ' ');
  if (text.size() > 1 && (text[1] | 32) == 'm' &&
      ((text[0] | 32) == 'a' || (text[0] | 32) == 'p')) {
    if (hour.number < 1 || hour.number > 12) {
      return false;
    }
    hour.number = hour.number % 12 + ((text[0] | 32) == 'p' ? 12 : 0);
    text = trim(text.substr(2));
  }
  const std::optional<std::string> zone = zone_of(text);
  if (!zone || hour.digits == 0 || hour.number > 23 || minute.digits != 2 || minute.number > 59 ||
      second.digits != 2 || second.number > 60) {
    return false;
  }
  is_iso_ = is_iso_ && hour.digits == 2 && ending == *zone;
  time_ = {' ', tens_of(hour.number),   ones_of(hour.number),
           ':', tens_of(minute.number), ones_of(minute.number),
           ':', tens_of(second.number), ones_of(second.number)};
  if (!fraction.empty() || !zone->empty()) {
    time_.append(fraction).append(*zone);
  }
  return true;
}

std::optional<Day> WrittenDate::day(DateOrder order) const {
  order = needs_order() ? order : order_;
  Day day{fields_[2], fields_[1], fields_[0]};
  if (order == DateOrder::mdy) {
    std::swap(day.month, day.day);
  } else if (order == DateOrder::ymd) {
    std::swap(day.year, day.day);
  }
  if (short_year_) {
    day.year += day.year < 69 ? 2000 : 1900; // as POSIX has it
  }
  const bool exists = day.day <= 31 && in_calendar(day).ok();
  return exists && order != DateOrder::unknown ? std::optional(day) : std::nullopt;
}

std::string WrittenDate::iso_text(const Day& day) const { return day.iso_text() + time_; }

Day Day::from_serial(int serial) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(serial))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

int Day::serial() const {
  return static_cast<int>(std::chrono::sys_days(in_calendar(*this)).time_since_epoch().count());
}

std::string Day::iso_text() const {
  return {tens_of(year / 100),
          ones_of(year / 100),
          tens_of(year % 100),
          ones_of(year),
          '-',
          tens_of(month),
          ones_of(month),
          '-',
          tens_of(day),
          ones_of(day)};
}

} // namespace assay::tables
