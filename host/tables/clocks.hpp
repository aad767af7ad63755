// Whether a column holds times of day or durations.
#pragma once

#include "tables/value.hpp"

#include <optional>

namespace assay::tables {

class ClockSurvey {
public:
  // Returns whether the text is either.
  bool add(std::string_view text, uint64_t count);

  uint64_t count() const { return count_; }
  // Nothing if they could as well be minutes and seconds, scores or ratios.
  std::optional<ColumnType> type(std::string_view column_name) const;

private:
  uint64_t count_ = 0;
  uint64_t only_times_ = 0;     // such as 1:05 PM
  uint64_t only_durations_ = 0; // such as 36:15:00
  uint64_t without_seconds_ = 0;
  bool has_long_hour_ = false;
};

} // namespace assay::tables
