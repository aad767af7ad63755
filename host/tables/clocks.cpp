#include "tables/clocks.hpp"

#include "base/text.hpp"

#include <assay/values/times.hpp>

#include <algorithm>
#include <array>

namespace assay::tables {
namespace {

bool speaks_of_duration(std::string_view column_name) {
  constexpr std::array words{"duration", "elapsed", "length", "runtime", "spent",  "taken",
                             "worked",   "hours",   "dauer",  "durée",   "duraci", "durata"};
  const std::string name = ascii_lower(column_name);
  return std::ranges::any_of(words, [&](const char* word) { return name.find(word) != name.npos; });
}

} // namespace

bool ClockSurvey::add(std::string_view text, uint64_t count) {
  const auto time = values::read_time_of_day(text);
  const auto duration = values::read_duration(text);
  if (!time && !duration) {
    return false;
  }
  count_ += count;
  only_times_ += duration ? 0 : count;
  only_durations_ += time ? 0 : count;
  without_seconds_ += duration && !duration->has_seconds ? count : 0;
  has_long_hour_ = has_long_hour_ || text.find(':') == 2;
  return true;
}

std::optional<ColumnType> ClockSurvey::type(std::string_view column_name) const {
  if (only_times_ > 0) {
    return ColumnType::time;
  }
  if (only_durations_ > 0 || speaks_of_duration(column_name)) {
    return without_seconds_ == 0 ? std::optional(ColumnType::duration) : std::nullopt;
  }
  return without_seconds_ == 0 || has_long_hour_ ? std::optional(ColumnType::time) : std::nullopt;
}

} // namespace assay::tables
