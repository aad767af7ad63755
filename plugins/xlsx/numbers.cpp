#include "xlsx/numbers.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

namespace assay::xlsx {
namespace {

constexpr int64_t day_in_ms = 86'400'000;

constexpr auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };

// The first section of a format in lower case, without literals, colours, locales and conditions.
// An elapsed time, such as [h], leaves its bracket.
std::string placeholders(std::string_view code) {
  std::string kept;
  for (size_t index = 0; index < code.size() && code[index] != ';'; ++index) {
    const char byte = code[index];
    if (byte == '\\' || byte == '_' || byte == '*') {
      ++index;
    } else if (byte == '"' || byte == '[') {
      const size_t end = std::min(code.find(byte == '"' ? '"' : ']', index + 1), code.size());
      if (byte == '[' && end > index + 1 && code.find_first_not_of("hmsHMS", index + 1) == end) {
        kept += '[';
      }
      index = end;
    } else {
      kept += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + ('a' - 'A')) : byte;
    }
  }
  return kept;
}

char* put(char* out, char before, int64_t value, int width) {
  if (before != 0) {
    *out++ = before;
  }
  for (int place = width; place-- > 0; value /= 10) {
    out[place] = static_cast<char>('0' + value % 10);
  }
  return out + width;
}

} // namespace

Shown shown_by_built_in(uint32_t format_id) {
  struct Range {
    uint32_t first;
    uint32_t last;
    Shown shown;
  };
  // Those from 27 to 36 and from 50 up are East Asian and Thai.
  constexpr Range ranges[] = {
      {14, 17, Shown::date},          {18, 21, Shown::time},     {22, 22, Shown::date_and_time},
      {27, 31, Shown::date},          {32, 33, Shown::time},     {34, 36, Shown::date},
      {45, 45, Shown::time},          {46, 46, Shown::duration}, {47, 47, Shown::time},
      {50, 58, Shown::date},          {71, 74, Shown::date},     {75, 76, Shown::time},
      {77, 77, Shown::date_and_time}, {78, 78, Shown::time},     {79, 79, Shown::duration},
      {80, 80, Shown::time},          {81, 81, Shown::date}};
  for (const Range& range : ranges) {
    if (format_id >= range.first && format_id <= range.last) {
      return range.shown;
    }
  }
  return Shown::number;
}

Shown shown_by_code(std::string_view format_code) {
  const std::string kept = placeholders(format_code);
  const auto has = [&](const char* any) { return kept.find_first_of(any) != std::string::npos; };
  if (has("[")) {
    return Shown::duration;
  }
  // Digits come in a date only as fractions of a second, so these letters are an unquoted unit.
  if (kept.find_first_of("0#?") < kept.find_first_of("dmyhs") || kept.starts_with("general") ||
      kept == "standard") {
    return Shown::number;
  }
  if (has("hs")) {
    return has("dy") ? Shown::date_and_time : Shown::time;
  }
  return has("dmy") ? Shown::date : Shown::number;
}

bool is_plain_number(std::string_view text) {
  // Any 15 digits come back from a double unchanged.
  constexpr size_t longest_decimal = 16;
  constexpr size_t longest_integer = 20;
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const auto point = std::find_if_not(text.begin(), text.end(), is_digit);
  if (point == text.begin() || (text[0] == '0' && point != text.begin() + 1)) {
    return false;
  }
  if (point == text.end()) {
    return text.size() <= longest_integer;
  }
  return *point == '.' && text.size() <= longest_decimal && text.back() > '0' &&
         std::all_of(point + 1, text.end(), is_digit) && point + 1 != text.end();
}

std::string_view spell_number(double value, Spelling& out) {
  // The shortest form of 100000 has an exponent, which would make it look like no integer.
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  const auto result = is_whole ? std::to_chars(out.begin(), out.end(), static_cast<int64_t>(value))
                               : std::to_chars(out.begin(), out.end(), value);
  return {out.data(), result.ptr};
}

std::string_view spell_seconds(double days, Spelling& out) {
  constexpr double longest = 1e300;
  return spell_number(std::round(std::clamp(days, -longest, longest) * day_in_ms) / 1000, out);
}

Moment spell_moment(double serial, Shown shown, Epoch epoch, Spelling& out) {
  using namespace std::chrono;
  constexpr int64_t false_leap_day = 60;
  // Only LibreOffice has days before its first. Before 1583 its calendar is the Julian one.
  const double earliest = epoch == Epoch::from_1899 && shown != Shown::time ? -115'780 : 0;
  if (!(serial >= earliest && serial < 3e6)) {
    return {};
  }
  const milliseconds total(std::llround(serial * day_in_ms));
  const int64_t whole_days = floor<days>(total).count();
  const int64_t time = (total - days(whole_days)).count();
  const bool is_1900 = epoch == Epoch::from_1900;
  // Day 0 of the 1900 calendar is no date: Excel shows it as 0 January.
  const bool has_date = whole_days != 0 || (epoch == Epoch::from_1904 && shown != Shown::time);
  if (!has_date && shown == Shown::date && time == 0) {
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
  if (shown != Shown::date || time != 0) {
    next = put(next, has_date ? 'T' : 0, time / 3'600'000, 2);
    next = put(next, ':', time / 60'000 % 60, 2);
    next = put(next, ':', time / 1000 % 60, 2);
    next = time % 1000 == 0 ? next : put(next, '.', time % 1000, 3);
  }
  return {{out.data(), next}, is_1900 && whole_days == false_leap_day};
}

} // namespace assay::xlsx
