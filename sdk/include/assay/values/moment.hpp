// Dates and times read strictly, by a declared format.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace assay::values {

// In UTC. One with no zone counts as UTC, and one with no day is on the first day of 1970.
struct Moment {
  int64_t seconds = 0;
  int64_t nanoseconds = 0;

  auto operator<=>(const Moment&) const = default;
  bool is_midnight() const { return nanoseconds == 0 && seconds % 86400 == 0; }
};

// ISO 8601: 2026-03-02; 09:30:00.5+01:00; both, joined by T or a space.
std::optional<Moment> iso_date(std::string_view text);
std::optional<Moment> iso_time(std::string_view text);
std::optional<Moment> iso_datetime(std::string_view text);

// By a format such as %d/%m/%Y, as Python's strptime takes it. The C library's has no %f, takes any
// day up to the 31st, and reads "26" as a year of %Y.
std::optional<Moment> moment_by_format(std::string_view text, std::string_view format);
// The letters that may follow a % in it.
constexpr std::string_view format_directives = "YymdjbBaAHIMSfpz%";

} // namespace assay::values
