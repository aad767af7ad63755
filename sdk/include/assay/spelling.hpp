// Typed values as numbers and as text. A value is its bytes, as they lie in an Arrow buffer.
#pragma once

#include <assay/data_type.hpp>

#include <array>
#include <chrono>
#include <cmath>

namespace assay::sdk {

__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <typename Number> Number load(const void* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <typename Number> std::string_view bytes_of(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

constexpr Int128 power_of_ten(unsigned exponent) {
  Int128 power = 1;
  while (exponent-- > 0) {
    power *= 10;
  }
  return power;
}

// For every type of fixed width but reals: a decimal's digits, a date's days, and so on.
inline Int128 whole_number(const DataType& type, std::string_view value) {
  const bool is_signed = type.kind != DataType::Kind::unsigned_integer;
  switch (type.width) {
  case 1:
    return is_signed ? Int128{load<int8_t>(value.data())} : load<uint8_t>(value.data());
  case 2:
    return is_signed ? Int128{load<int16_t>(value.data())} : load<uint16_t>(value.data());
  case 4:
    return is_signed ? Int128{load<int32_t>(value.data())} : load<uint32_t>(value.data());
  case 8:
    return is_signed ? Int128{load<int64_t>(value.data())} : load<uint64_t>(value.data());
  default:
    return load<Int128>(value.data());
  }
}

inline double real_number(std::string_view value) {
  return value.size() == sizeof(float) ? load<float>(value.data()) : load<double>(value.data());
}

// Whether its spelling is a number in JSON's syntax.
inline bool is_finite_number(const DataType& type, std::string_view value) {
  using enum DataType::Kind;
  return type.kind == integer || type.kind == unsigned_integer || type.kind == decimal ||
         (type.kind == real && std::isfinite(real_number(value)));
}

namespace detail {

inline void spell_digits(Unsigned128 number, size_t least, std::string& out) {
  constexpr size_t group_digits = 19;
  constexpr auto group = static_cast<Unsigned128>(power_of_ten(group_digits));
  if (number > UINT64_MAX) {
    spell_digits(number / group, least > group_digits ? least - group_digits : 1, out);
    spell_digits(number % group, group_digits, out);
    return;
  }
  std::array<char, 20> digits{};
  const size_t size =
      std::to_chars(digits.begin(), digits.end(), static_cast<uint64_t>(number)).ptr -
      digits.data();
  if (least > size) {
    out.append(least - size, '0');
  }
  out.append(digits.data(), size);
}

inline Unsigned128 spell_sign(Int128 number, std::string& out) {
  if (number >= 0) {
    return number;
  }
  out += '-';
  return -static_cast<Unsigned128>(number);
}

inline void spell_real(std::string_view value, std::string& out) {
  const double number = real_number(value);
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    return;
  }
  std::array<char, 32> digits{};
  out.append(digits.data(),
             value.size() == sizeof(float)
                 ? std::to_chars(digits.begin(), digits.end(), load<float>(value.data())).ptr
                 : std::to_chars(digits.begin(), digits.end(), number).ptr);
}

// The calendar repeats every 400 years, which brings any day within the range of std::chrono.
inline void spell_date(int64_t days, std::string& out) {
  constexpr int64_t days_in_cycle = 146097;
  const std::chrono::year_month_day day{
      std::chrono::sys_days(std::chrono::days(days % days_in_cycle))};
  spell_digits(spell_sign(static_cast<int>(day.year()) + days / days_in_cycle * 400, out), 4, out);
  spell_digits(static_cast<unsigned>(day.month()), 2, out += '-');
  spell_digits(static_cast<unsigned>(day.day()), 2, out += '-');
}

inline void spell_clock(int64_t ticks, unsigned scale, std::string& out) {
  const auto per_second = static_cast<uint64_t>(power_of_ten(scale));
  const auto size = static_cast<uint64_t>(spell_sign(ticks, out));
  const uint64_t seconds = size / per_second;
  spell_digits(seconds / 3600, 2, out);
  spell_digits(seconds / 60 % 60, 2, out += ':');
  spell_digits(seconds % 60, 2, out += ':');
  if (size % per_second != 0) {
    spell_digits(size % per_second, scale, out += '.');
    out.erase(out.find_last_not_of('0') + 1);
  }
}

inline void spell_timestamp(const DataType& type, int64_t ticks, std::string& out) {
  const auto per_day = static_cast<int64_t>(86400 * power_of_ten(type.scale));
  const int64_t rest = ticks % per_day;
  spell_date(ticks / per_day - (rest < 0 ? 1 : 0), out);
  spell_clock(rest < 0 ? rest + per_day : rest, type.scale, out += 'T');
  out += type.is_utc ? "Z" : "";
}

inline void spell_binary(std::string_view bytes, std::string& out) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte > '~' || letter == '\\') {
      out.append({'\\', 'x', digits[byte >> 4U], digits[byte & 15U]});
    } else {
      out += letter;
    }
  }
}

} // namespace detail

// Appends a number in its shortest exact digits, a date or time in ISO 8601 form, a duration as
// hours:minutes:seconds, and binary data with \xNN for each byte that is not printable ASCII.
inline void spell(const DataType& type, std::string_view value, std::string& out) {
  using enum DataType::Kind;
  const auto ticks = [&] { return static_cast<int64_t>(whole_number(type, value)); };
  switch (type.kind) {
  case boolean:
    out += value[0] != 0 ? "true" : "false";
    return;
  case integer:
  case unsigned_integer:
  case decimal:
    detail::spell_digits(detail::spell_sign(whole_number(type, value), out), type.scale + 1U, out);
    if (type.scale > 0) {
      out.insert(out.size() - type.scale, 1, '.');
    }
    return;
  case real:
    return detail::spell_real(value, out);
  case date:
    return detail::spell_date(ticks(), out);
  case time:
  case duration:
    return detail::spell_clock(ticks(), type.scale, out);
  case timestamp:
    return detail::spell_timestamp(type, ticks(), out);
  case binary:
    return detail::spell_binary(value, out);
  default:
    out += value;
  }
}

// Appends `text` in quotes.
inline void spell_json_string(std::string_view text, std::string& out) {
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::string_view short_escapes = "\"\\\n\r\t";
  out += '"';
  size_t done = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= ' ' && byte != '"' && byte != '\\') {
      continue;
    }
    out.append(text.substr(done, at - done)) += '\\';
    if (const size_t known = short_escapes.find(text[at]); known != std::string_view::npos) {
      out += "\"\\nrt"[known];
    } else {
      out.append({'u', '0', '0', digits[byte >> 4U], digits[byte & 15U]});
    }
    done = at + 1;
  }
  out.append(text.substr(done)) += '"';
}

// Appends the value as JSON. What JSON has no type for, NaN too, is a string.
inline void spell_json(const DataType& type, std::string_view value, std::string& out) {
  using enum DataType::Kind;
  if (type.kind == boolean || type.kind == json || is_finite_number(type, value)) {
    spell(type, value, out);
  } else if (type.kind == text) {
    spell_json_string(value, out);
  } else if (type.kind == binary) {
    std::string spelled;
    spell(type, value, spelled);
    spell_json_string(spelled, out);
  } else {
    spell(type, value, out += '"');
    out += '"';
  }
}

} // namespace assay::sdk
