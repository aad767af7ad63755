// Times of day and durations as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::values {

// Since midnight, or the length of a duration.
struct WrittenTime {
  int64_t microseconds = 0;
  uint32_t fraction_digits = 0; // as written; those after the sixth are dropped
  // Without them, "9:30" is read as hours and minutes, though it could be minutes and seconds.
  bool has_seconds = false;
};

// "9:30", "01:30:00", "23:59:59.5", "1:05 PM" or "9 a.m.".
std::optional<WrittenTime> read_time_of_day(std::string_view text);

// "01:30:00", "36:15:00", "-0:45", "2 days, 1:30:00", or ISO 8601's "PT1H30M" and "P2DT3H". Months
// and years have no fixed length, so "P1M" is none.
std::optional<WrittenTime> read_duration(std::string_view text);

// "09:30:00", "-00:45:00" or "36:15:00.25". The two functions above read it back.
std::string clock_text(int64_t microseconds);

} // namespace assay::values
