// What a cell's number stands for, given its format.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay::xlsx {

enum class Shown : uint8_t { number, date, time, date_and_time, duration };
// LibreOffice counts from 1899: as Excel does from March 1900 on, but with no false leap day.
enum class Epoch : uint8_t { from_1899, from_1900, from_1904 };

Shown shown_by_built_in(uint32_t format_id);
Shown shown_by_code(std::string_view format_code);

// Nothing unless all of `text` is a number of this type.
template <typename Number> std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

// Faster than `parse`, for the small numbers that every cell has.
inline uint32_t parse_index(std::string_view text, uint32_t otherwise) {
  constexpr size_t longest = 9;
  uint32_t value = 0;
  for (const char byte : text) {
    if (byte < '0' || byte > '9') {
      return otherwise;
    }
    value = value * 10 + (byte - '0');
  }
  return text.empty() || text.size() > longest ? otherwise : value;
}

// Whether `text` is in JSON's syntax and free of the noise digits of a printed double.
bool is_plain_number(std::string_view text);

using Spelling = std::array<char, 32>;

// The shortest text that gives this finite double back.
std::string_view spell_number(double value, Spelling& out);
// A duration in days, as seconds to the millisecond.
std::string_view spell_seconds(double days, Spelling& out);

struct Moment {
  std::string_view iso; // empty if the number is outside the calendar
  bool is_false_leap_day = false;
};
Moment spell_moment(double serial, Shown shown, Epoch epoch, Spelling& out);

} // namespace assay::xlsx
