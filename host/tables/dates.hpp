// Dates as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay::tables {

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

// A date, perhaps with a time, before the order of its day and month is settled.
class WrittenDate {
public:
  static std::optional<WrittenDate> read(std::string_view text);

  // Nothing if there is no such day. The order matters only where the spelling leaves it open.
  std::optional<Day> day(DateOrder order) const;
  // "2026-03-04" or "2026-03-04 09:30:00", as SQLite's date functions write them.
  std::string iso_text(const Day& day) const;

  bool needs_order() const { return order_ == DateOrder::unknown; }
  bool has_dots() const { return separator_ == '.'; }
  bool has_short_year() const { return short_year_; }
  bool has_time() const { return !time_.empty(); }
  // Whether it is ISO 8601 as it stands, and then what stands before its time, if it has one.
  bool is_iso() const { return is_iso_; }
  char time_separator() const { return time_separator_; }

private:
  bool read_day(std::string_view& text);
  bool read_time(std::string_view text);

  int fields_[3] = {};
  DateOrder order_ = DateOrder::unknown;
  char separator_ = 0;
  char time_separator_ = 0;
  bool short_year_ = false;
  bool is_iso_ = false;
  std::string time_;
};

} // namespace assay::tables
