// Dates as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::values {

enum class DateOrder : uint8_t { unknown, dmy, mdy, ymd };

struct Day {
  int year;
  int month;
  int day;

  // Days since 1970.
  static Day from_serial(int serial);
  int serial() const;
  std::string iso_text() const;

  bool operator==(const Day&) const = default;
};

// How a time is written. Times of one form compare as text just as they do as instants.
struct TimeForm {
  char separator = ' ';
  bool has_seconds = true;
  char zone = 0;      // 'Z', or '+' for any offset
  int16_t offset = 0; // in minutes east of UTC
  uint32_t fraction_digits = 0;

  // Such as "YYYY-MM-DDThh:mm:ss.fff+01:00".
  std::string pattern() const;

  bool operator==(const TimeForm&) const = default;
};

// A date, perhaps with a time, before the order of its day and month is settled.
class WrittenDate {
public:
  // The text must outlive it.
  static std::optional<WrittenDate> read(std::string_view text);

  // Nothing if there is no such day. The order matters only where the spelling leaves it open.
  std::optional<Day> day(DateOrder order) const;
  // "2026-03-04" or "2026-03-04 09:30:00", as SQLite's date functions write them.
  std::string iso_text(const Day& day) const;
  // The same with at least this many digits of a second, and perhaps moved to UTC.
  std::string iso_text(const Day& day, uint32_t fraction_digits, bool in_utc) const;

  bool needs_order() const { return order_ == DateOrder::unknown; }
  bool has_dots() const { return separator_ == '.'; }
  bool has_short_year() const { return short_year_; }
  bool has_time() const { return minutes_ >= 0; }
  // Since midnight, by its own clock.
  int64_t microseconds() const;
  // Whether it is ISO 8601 as it stands.
  bool is_iso() const { return is_iso_; }
  const TimeForm& time_form() const { return form_; }
  // Those of a second, without the zeros at their end.
  uint32_t needed_fraction_digits() const { return fraction_.find_last_not_of('0') + 1; }

private:
  bool read_day(std::string_view& text);
  bool read_time(std::string_view text);

  int fields_[3] = {};
  DateOrder order_ = DateOrder::unknown;
  char separator_ = 0;
  bool short_year_ = false;
  bool is_iso_ = false;
  int minutes_ = -1; // since midnight
  int seconds_ = 0;
  std::string_view fraction_;
  TimeForm form_;
};

enum class LooseMoment : uint8_t { none, sorts_right, sorts_wrong };
// For text that is no WrittenDate: whether it is a time of day, a month, or a date spelled
// otherwise.
LooseMoment loose_moment_in(std::string_view text);

} // namespace assay::values
