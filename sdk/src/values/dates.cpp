#include "scanning.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/times.hpp>

#include <algorithm>
#include <array>
#include <chrono>

namespace assay::values {
namespace {

// Digits, or the name of a month.
struct Part {
  int number = 0;
  size_t digits = 0;
  bool is_name = false;
};

bool is_letter(char letter) {
  return ((letter | 32) >= 'a' && (letter | 32) <= 'z') || (letter & 0x80) != 0;
}

inline Part take_number(std::string_view& text) {
  const std::string_view digits = take_digits(text, 5);
  return {value_of(digits), digits.size()};
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_letter) - text.begin());
}

// From 1, by the start of its name. 0 if there is none, or several as for "jui".
int month_named(std::string_view written) {
  static constexpr std::string_view names[][12] = {
      {"january", "february", "march", "april", "may", "june", "july", "august", "september",
       "october", "november", "december"},
      {"januar", "februar", "märz", "april", "mai", "juni", "juli", "august", "september",
       "oktober", "november", "dezember"},
      {"janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août", "septembre",
       "octobre", "novembre", "décembre"},
      {"enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre",
       "octubre", "noviembre", "diciembre"},
      {"gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno", "luglio", "agosto",
       "settembre", "ottobre", "novembre", "dicembre"},
      {"janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro",
       "outubro", "novembro", "dezembro"},
      {"januari", "februari", "maart", "april", "mei", "juni", "juli", "augustus", "september",
       "oktober", "november", "december"},
      // The Nordic languages, and other spellings
      {"jänner", "fevrier", "marts", "", "maj", "", "", "augusti", "setiembre", "", "", "desember"},
      {"", "", "mrz", "", "", "", "", "aout", "", "", "", "decembre"},
      {"", "", "mrt", "", "", "", "", "", "", "", "", ""}};
  if (written.size() < 3 || written.size() > 10) {
    return 0;
  }
  for (const auto& language : names) {
    const auto fits = [&](std::string_view name) {
      return equal_ignoring_case(name.substr(0, written.size()), written);
    };
    if (const auto* found = std::ranges::find_if(language, fits); found != std::end(language)) {
      return std::any_of(found + 1, std::end(language), fits)
                 ? 0
                 : static_cast<int>(found - language) + 1;
    }
  }
  return 0;
}

Part take_part(std::string_view& text) {
  if (const Part part = take_number(text); part.digits > 0) {
    if (!text.empty() && text[0] >= 'a') {
      for (const std::string_view ending : {"st", "nd", "rd", "th", "er"}) {
        text.remove_prefix(text.starts_with(ending) ? 2 : 0);
      }
    }
    return part;
  }
  const std::string_view word = first_word(text);
  const int month = month_named(word);
  text.remove_prefix(month > 0 ? word.size() : 0);
  return {month, 0, month > 0};
}

// As in "Mon, 4 Jan 2027".
bool take_weekday(std::string_view& text) {
  constexpr std::array<std::string_view, 7> days{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                 "Friday", "Saturday", "Sunday"};
  const std::string_view word = first_word(text);
  if (word.size() < 3 ||
      std::ranges::none_of(days, [&](auto day) { return day.starts_with(word); })) {
    return false;
  }
  text.remove_prefix(word.size());
  take(text, ',');
  take(text, ' ');
  return true;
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
  text.remove_prefix(separator == ' ' && text.starts_with("de ") ? 3 : 0);
  return separator;
}

// Nothing, "Z", "UTC", "+01:00", "-0500", "GMT+1" and the like.
bool read_zone(std::string_view text, TimeForm& form) {
  if (text.empty()) {
    return true;
  }
  const bool is_named = text.starts_with("UTC") || text.starts_with("GMT");
  text.remove_prefix(is_named ? 3 : 0);
  if (text.empty() || text == "Z" || text == "z") {
    form.zone = 'Z';
    return true;
  }
  const bool is_west = take(text, '-');
  if (!is_west && !take(text, '+')) {
    return false;
  }
  Part hours = take_number(text);
  Part minutes{0, 2};
  if (hours.digits == 4) {
    minutes.number = hours.number % 100;
    hours = {hours.number / 100, 2};
  } else if (take(text, ':')) {
    minutes = take_number(text);
  }
  form.zone = '+';
  form.offset =
      static_cast<int16_t>((hours.number % 100 * 60 + minutes.number % 100) * (is_west ? -1 : 1));
  return text.empty() && (hours.digits == 2 || (is_named && hours.digits == 1)) &&
         hours.number < 24 && minutes.digits == 2 && minutes.number < 60;
}

std::chrono::year_month_day in_calendar(const Day& day) {
  return std::chrono::year(day.year) / day.month / day.day;
}

char tens_of(int number) { return static_cast<char>('0' + number / 10); }
char ones_of(int number) { return static_cast<char>('0' + number % 10); }

void append_clock(std::string& text, char before, int minutes) {
  text.append({before, tens_of(minutes / 60), ones_of(minutes / 60), ':', tens_of(minutes % 60),
               ones_of(minutes % 60)});
}

void append_zone(std::string& text, const TimeForm& form) {
  if (form.zone == '+') {
    append_clock(text, form.offset < 0 ? '-' : '+', std::abs(form.offset));
  } else if (form.zone != 0) {
    text += 'Z';
  }
}

} // namespace

std::string TimeForm::pattern() const {
  std::string text = std::string("YYYY-MM-DD") + separator + (has_seconds ? "hh:mm:ss" : "hh:mm");
  text.append(fraction_digits > 0 ? "." : "").append(std::min(fraction_digits, 30U), 'f');
  append_zone(text, *this);
  return text;
}

std::optional<WrittenDate> WrittenDate::read(std::string_view text) {
  WrittenDate date;
  const bool has_weekday = take_weekday(text);
  if (!date.read_day(text)) {
    return std::nullopt;
  }
  date.is_iso_ = date.is_iso_ && !has_weekday;
  if (text.empty()) {
    return date;
  }
  date.form_.separator = text[0];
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
  auto clock = take_clock(text);
  const std::string_view ending = text;
  if (!clock || !take_day_half(text, *clock)) {
    return false;
  }
  take(text, ' ');
  if (!read_zone(text, form_)) {
    return false;
  }
  const bool has_iso_zone =
      ending.empty() || ending == "Z" ||
      (ending.size() == 6 && ending[3] == ':' && (ending[0] == '+' || ending[0] == '-'));
  is_iso_ = is_iso_ && clock->hour_digits == 2 && has_iso_zone && !clock->has_comma;
  minutes_ = clock->hours * 60 + clock->minutes;
  seconds_ = clock->seconds;
  fraction_ = clock->fraction;
  form_.has_seconds = clock->has_seconds;
  form_.fraction_digits = fraction_.size();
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

int64_t WrittenDate::microseconds() const {
  constexpr size_t places = 6;
  return has_time()
             ? (minutes_ * int64_t{60} + seconds_) * 1'000'000 + fraction_in(fraction_, places)
             : 0;
}

std::string WrittenDate::iso_text(const Day& day) const {
  return iso_text(day, fraction_.size(), false);
}

std::string WrittenDate::iso_text(const Day& day, uint32_t fraction_digits, bool in_utc) const {
  if (!has_time()) {
    return day.iso_text();
  }
  constexpr int whole_day = 24 * 60;
  constexpr int last_year = 9999;
  const int moved = minutes_ - form_.offset + whole_day;
  const Day utc_day = in_utc ? Day::from_serial(day.serial() + moved / whole_day - 1) : day;
  const bool moves = in_utc && form_.zone != 0 && utc_day.year <= last_year;
  std::string text = (moves ? utc_day : day).iso_text();
  append_clock(text, ' ', moves ? moved % whole_day : minutes_);
  text.append({':', tens_of(seconds_), ones_of(seconds_)});
  const uint32_t needed = needed_fraction_digits();
  if (const uint32_t digits = std::max(needed, fraction_digits); digits > 0) {
    text.append(".").append(fraction_.substr(0, needed)).append(digits - needed, '0');
  }
  append_zone(text, moves ? TimeForm{.zone = 'Z'} : form_);
  return text;
}

LooseMoment loose_moment_in(std::string_view text) {
  const auto is_year = [](const Part& part) {
    return part.digits == 4 && part.number >= 1900 && part.number < 2100;
  };
  if (read_time_of_day(text) || read_duration(text)) {
    const bool is_padded = text.find(':') == 2 && is_digit(text.front()) && is_digit(text.back());
    return is_padded ? LooseMoment::sorts_right : LooseMoment::sorts_wrong;
  }
  take_weekday(text);
  const Part first = take_part(text);
  if (is_year(first) && text.starts_with("年")) {
    return LooseMoment::sorts_wrong;
  }
  const char separator = take_separator(text);
  if (separator == 0 || first.number == 0 || (first.number > 31 && !is_year(first))) {
    return LooseMoment::none;
  }
  // The month may be in any language.
  const std::string_view word = first_word(text);
  text.remove_prefix(word.size());
  const Part second = word.empty() ? take_number(text) : Part{month_named(word), 0, true};
  bool is_date = false;
  if (text.empty()) {
    is_date = first.is_name    ? second.digits > 0
              : second.is_name ? second.number > 0
                               : first.number <= 12 && separator == '/' && is_year(second);
  } else if (const char next = take_separator(text); next != 0) {
    const Part third = take_number(text);
    const bool is_parted_alike = first.is_name || second.is_name || next == separator;
    const bool has_time = text.find(':') != std::string_view::npos;
    is_date = is_parted_alike &&
              (has_time ? third.digits > 0 : second.is_name && is_year(third) && text.size() < 5);
  }
  return is_date ? LooseMoment::sorts_wrong : LooseMoment::none;
}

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

} // namespace assay::values
