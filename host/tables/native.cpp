#include "tables/native.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/dates.hpp>
#include <assay/values/times.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace assay::tables {
namespace {

// The text is in JSON's syntax.
std::optional<Figure> read_figure(std::string_view text) {
  Figure figure;
  if (const size_t letter = text.find_first_of("eE"); letter != text.npos) {
    std::from_chars(&text[letter + (text[letter + 1] == '+' ? 2 : 1)], text.end(), figure.exponent);
    text = text.substr(0, letter);
  }
  if (const size_t point = text.find('.'); point != text.npos) {
    figure.exponent -= static_cast<int>(text.size() - point - 1);
  }
  const size_t first = text.find_first_not_of("-0.");
  if (first == text.npos) {
    return Figure{};
  }
  const size_t end = text.find_last_not_of("0.") + 1;
  figure.exponent += static_cast<int>(std::ranges::count(text.substr(end), '0'));
  for (const char digit : text.substr(first, end - first)) {
    if (digit == '.') {
      continue;
    }
    if (++figure.digit_count > Figure::most_digits) {
      return std::nullopt;
    }
    figure.digits = figure.digits * 10 + (digit - '0');
  }
  figure.digits = text.starts_with('-') ? -figure.digits : figure.digits;
  return figure;
}

std::optional<__int128> scaled(const Value& number, const ColumnInfo& column) {
  const auto figure =
      number.is_number() && column.precision > 0 ? Figure::of(number) : std::nullopt;
  if (!figure) {
    return std::nullopt;
  }
  __int128 digits = figure->digits;
  for (int zeros = figure->exponent + static_cast<int>(column.scale); zeros > 0; --zeros) {
    digits *= 10;
  }
  return digits;
}

std::optional<__int128> moment(std::string_view text, ColumnType type) {
  constexpr int64_t minute = 60'000'000;
  constexpr int64_t minutes_in_a_day = 1440;
  const auto date = values::WrittenDate::read(text);
  const auto day = date && date->is_iso() ? date->day({}) : std::nullopt;
  if (!day) {
    return std::nullopt;
  }
  return type == ColumnType::date
             ? day->serial()
             : (day->serial() * minutes_in_a_day - date->time_form().offset) * minute +
                   date->microseconds();
}

} // namespace

std::optional<Figure> Figure::of(const Value& number) {
  if (number.kind == Value::Kind::decimal) {
    return read_figure(number.text);
  }
  if (!std::isfinite(number.real)) {
    return std::nullopt;
  }
  std::array<char, 32> text{};
  const auto written =
      number.kind == Value::Kind::integer
          ? std::to_chars(text.begin(), text.end(), number.integer)
          : std::to_chars(text.begin(), text.end(), number.real, std::chars_format::scientific);
  return read_figure({text.begin(), written.ptr});
}

std::optional<__int128> native_with_care(const Value& entry, const ColumnInfo& column) {
  const std::string_view text = entry.kind == Value::Kind::text ? values::trim(entry.text) : "";
  std::optional<values::WrittenTime> time;
  switch (column.type) {
  case ColumnType::integer:
  case ColumnType::real:
    return scaled(entry, column);
  case ColumnType::date:
  case ColumnType::datetime:
    return moment(text, column.type);
  case ColumnType::time:
    time = values::read_time_of_day(text);
    break;
  case ColumnType::duration:
    time = values::read_duration(text);
    break;
  default:
    break;
  }
  return time ? std::optional<__int128>(time->microseconds) : std::nullopt;
}

} // namespace assay::tables
