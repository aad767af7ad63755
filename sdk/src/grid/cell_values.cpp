#include "cell_values.hpp"

#include <charconv>
#include <chrono>
#include <cmath>

namespace assay::grid {
namespace {

constexpr int64_t day_in_ms = 86'400'000;

char* put(char* out, char before, int64_t value, int width) {
  if (before != 0) {
    *out++ = before;
  }
  for (int place = width; place-- > 0; value /= 10) {
    out[place] = static_cast<char>('0' + value % 10);
  }
  return out + width;
}

std::string_view spell_number(double value, Spelling& out) {
  // The shortest form of 100000 has an exponent, which would make it look like no integer.
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  const auto result = is_whole ? std::to_chars(out.begin(), out.end(), static_cast<int64_t>(value))
                               : std::to_chars(out.begin(), out.end(), value);
  return {out.data(), result.ptr};
}

// No text if the number is outside the calendar.
Value spell_moment(double serial, Kind shown, Epoch epoch, Spelling& out) {
  using namespace std::chrono;
  constexpr int64_t false_leap_day = 60;
  // Only LibreOffice has days before its first. Before 1583 its calendar is the Julian one.
  const double earliest = epoch == Epoch::from_1899 && shown != Kind::time ? -115'780 : 0;
  if (!(serial >= earliest && serial < 3e6)) {
    return {};
  }
  const milliseconds total(std::llround(serial * day_in_ms));
  const int64_t whole_days = floor<days>(total).count();
  const int64_t time = (total - days(whole_days)).count();
  const bool is_1900 = epoch == Epoch::from_1900;
  // Day 0 of the 1900 calendar is no date: Excel shows it as 0 January.
  const bool has_date = whole_days != 0 || (epoch == Epoch::from_1904 && shown != Kind::time);
  if (!has_date && shown == Kind::date && time == 0) {
    return {};
  }
  char* next = out.data();
  if (has_date) {
    const sys_days first = epoch == Epoch::from_1904                ? sys_days(1904y / 1 / 1)
                           : is_1900 && whole_days < false_leap_day ? sys_days(1899y / 12 / 31)
                                                                    : sys_days(1899y / 12 / 30);
    const year_month_day date(first + days(whole_days));
    if (date.year() > 9999y) {
      return {};
    }
    next = put(next, 0, int{date.year()}, 4);
    next = put(next, '-', unsigned{date.month()}, 2);
    next = put(next, '-', unsigned{date.day()}, 2);
  }
  if (shown != Kind::date || time != 0) {
    next = put(next, has_date ? 'T' : 0, time / 3'600'000, 2);
    next = put(next, ':', time / 60'000 % 60, 2);
    next = put(next, ':', time / 1000 % 60, 2);
    next = time % 1000 == 0 ? next : put(next, '.', time % 1000, 3);
  }
  return {ASSAY_CELL_DATETIME,
          {out.data(), next},
          is_1900 && whole_days == false_leap_day ? std::optional(Note::false_leap_day)
                                                  : std::nullopt};
}

// As ISO 8601 has it, to the millisecond: "PT36H15M00S".
Value spell_duration(double days, Spelling& out) {
  constexpr double longest = 1e7;
  if (std::abs(days) >= longest) {
    return {};
  }
  const int64_t time = std::llround(std::abs(days) * day_in_ms);
  const std::string_view start = days < 0 && time > 0 ? "-PT" : "PT";
  char* next =
      std::to_chars(out.data() + start.copy(out.data(), start.size()), out.end(), time / 3'600'000)
          .ptr;
  next = put(next, 'H', time / 60'000 % 60, 2);
  next = put(next, 'M', time / 1000 % 60, 2);
  next = time % 1000 == 0 ? next : put(next, '.', time % 1000, 3);
  *next++ = 'S';
  return {ASSAY_CELL_DATETIME, {out.data(), next}};
}

double number_in(const Cell& cell) {
  double number = 0;
  std::from_chars(cell.text.begin(), cell.text.end(), number);
  return number;
}

Value count_of_days(const Cell& cell, Epoch epoch, Spelling& spelling) {
  const double days = number_in(cell);
  const Value value = cell.kind == Kind::duration ? spell_duration(days, spelling)
                                                  : spell_moment(days, cell.kind, epoch, spelling);
  return value.text.empty()
             ? Value{ASSAY_CELL_NUMBER, spell_number(days, spelling), Note::outside_calendar}
             : value;
}

} // namespace

Value value_of(const Cell& cell, Epoch epoch, Spelling& spelling) {
  switch (cell.kind) {
  case Kind::shared:
  case Kind::text:
    return {ASSAY_CELL_TEXT, cell.text};
  case Kind::number:
    return {ASSAY_CELL_NUMBER, cell.text};
  case Kind::long_number:
    return {ASSAY_CELL_NUMBER, spell_number(number_in(cell), spelling)};
  case Kind::boolean:
    return {ASSAY_CELL_BOOLEAN, cell.text};
  case Kind::error:
    return {ASSAY_CELL_ERROR, cell.text};
  case Kind::iso_moment:
    return {ASSAY_CELL_DATETIME, cell.text};
  case Kind::date:
  case Kind::time:
  case Kind::date_and_time:
  case Kind::duration:
    return count_of_days(cell, epoch, spelling);
  case Kind::unstored:
    break;
  }
  return {};
}

} // namespace assay::grid
