#include "scanning.hpp"

#include <assay/values/moment.hpp>

#include <array>
#include <chrono>
#include <span>

namespace assay::values {
namespace {

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 2> day_halves{"am", "pm"};

// Each step takes what it reads from the front of the text, and says whether that was there.
class Parser {
public:
  explicit Parser(std::string_view text) : rest_(text) {}

  bool take(char letter) { return values::take(rest_, letter); }

  bool date() {
    return digits(4, 4, year_) && take('-') && digits(2, 2, month_) && take('-') &&
           digits(2, 2, day_);
  }

  bool time() {
    return digits(2, 2, hour_) && take(':') && digits(2, 2, minute_) && take(':') &&
           digits(2, 2, second_) && (!take('.') || fraction()) && (rest_.empty() || zone());
  }

  bool directive(char letter) {
    int weekday = 0;
    switch (letter) {
    case 'Y':
      return digits(4, 4, year_);
    case 'y':
      return short_year();
    case 'm':
      return digits(1, 2, month_);
    case 'd':
      return digits(1, 2, day_);
    case 'j':
      return digits(1, 3, day_of_year_) && day_of_year_ > 0;
    case 'b':
    case 'B':
      return name(months, letter == 'b', month_);
    case 'a':
    case 'A':
      return name(weekdays, letter == 'a', weekday);
    case 'H':
      return digits(1, 2, hour_);
    case 'I':
      has_short_hour_ = true;
      return digits(1, 2, hour_) && hour_ >= 1 && hour_ <= 12;
    case 'M':
      return digits(1, 2, minute_);
    case 'S':
      return digits(1, 2, second_);
    case 'f':
      return fraction();
    case 'p':
      return name(day_halves, false, day_half_);
    case 'z':
      return zone();
    default:
      return take(letter);
    }
  }

  bool spaces() {
    const size_t before = rest_.size();
    rest_.remove_prefix(std::min(before, rest_.find_first_not_of(' ')));
    return rest_.size() < before;
  }

  std::optional<Moment> finish() const {
    using namespace std::chrono;
    const year_month_day date =
        day_of_year_ > 0 ? year_month_day(sys_days(year(year_) / 1 / 1) + days(day_of_year_ - 1))
                         : year(year_) / month_ / day_;
    if (!rest_.empty() || !date.ok() || date.year() != year(year_) || year_ == 0 || hour_ > 23 ||
        minute_ > 59 || second_ > 59) {
      return std::nullopt;
    }
    const int hour = has_short_hour_ ? hour_ % 12 + (day_half_ - 1) * 12 : hour_;
    const seconds since_1970 = sys_days(date).time_since_epoch() + hours(hour) +
                               minutes(minute_ - zone_minutes_) + seconds(second_);
    return Moment{since_1970.count(), nanoseconds_};
  }

private:
  bool digits(size_t fewest, size_t most, int& number) {
    const std::string_view found = take_digits(rest_, most);
    number = value_of(found);
    return found.size() >= fewest;
  }

  bool short_year() {
    const bool found = digits(2, 2, year_);
    year_ += year_ < 69 ? 2000 : 1900;
    return found;
  }

  bool fraction() {
    constexpr size_t places = 9;
    const std::string_view found = take_digits(rest_, places);
    nanoseconds_ = fraction_in(found, places);
    return !found.empty();
  }

  bool zone() {
    if (take('Z')) {
      return true;
    }
    const bool is_west = take('-');
    int hours = 0;
    int minutes = 0;
    if ((!is_west && !take('+')) || !digits(2, 2, hours)) {
      return false;
    }
    const bool has_minutes = take(':') || (!rest_.empty() && is_digit(rest_.front()));
    if (has_minutes && !digits(2, 2, minutes)) {
      return false;
    }
    zone_minutes_ = (hours * 60 + minutes) * (is_west ? -1 : 1);
    return hours < 24 && minutes < 60;
  }

  // `number` counts from 1.
  bool name(std::span<const std::string_view> names, bool shortened, int& number) {
    for (size_t index = 0; index < names.size(); ++index) {
      const std::string_view wanted = shortened ? names[index].substr(0, 3) : names[index];
      if (equal_ignoring_case(rest_.substr(0, wanted.size()), wanted)) {
        rest_.remove_prefix(wanted.size());
        number = static_cast<int>(index) + 1;
        return true;
      }
    }
    return false;
  }

  std::string_view rest_;
  int year_ = 1970;
  int month_ = 1;
  int day_ = 1;
  int day_of_year_ = 0;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int nanoseconds_ = 0;
  int zone_minutes_ = 0;
  int day_half_ = 1;
  bool has_short_hour_ = false;
};

} // namespace

std::optional<Moment> iso_date(std::string_view text) {
  Parser parser(text);
  return parser.date() ? parser.finish() : std::nullopt;
}

std::optional<Moment> iso_time(std::string_view text) {
  Parser parser(text);
  return parser.time() ? parser.finish() : std::nullopt;
}

std::optional<Moment> iso_datetime(std::string_view text) {
  Parser parser(text);
  const bool fits = parser.date() && (parser.take('T') || parser.take(' ')) && parser.time();
  return fits ? parser.finish() : std::nullopt;
}

std::optional<Moment> moment_by_format(std::string_view text, std::string_view format) {
  Parser parser(text);
  for (size_t at = 0; at < format.size(); ++at) {
    const char letter = format[at];
    if (letter == ' ') {
      at = std::min(format.size(), format.find_first_not_of(' ', at)) - 1;
    }
    const bool fits = letter == '%'   ? ++at < format.size() && parser.directive(format[at])
                      : letter == ' ' ? parser.spaces()
                                      : parser.take(letter);
    if (!fits) {
      return std::nullopt;
    }
  }
  return parser.finish();
}

} // namespace assay::values
