// Dates that have lost their format, and are a spreadsheet's count of days.
#pragma once

#include "tables/value.hpp"

namespace assay::tables {

// The numbers that may be such dates in a column. None unless its name speaks of time.
struct SerialDates {
  static SerialDates likely_under(std::string_view name);

  bool holds(const Value& value) const {
    return value.is_number() && value.number() >= first && value.number() <= last;
  }

  double first = 0;
  double last = 0;
};

} // namespace assay::tables
