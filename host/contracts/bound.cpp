#include "contracts/bound.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace assay::contracts {
namespace {

struct Unit {
  const char* name;
  const char* spellings;
  double seconds;
};

constexpr std::array units{Unit{"second", "s sec", 1},    Unit{"minute", "m min", 60},
                           Unit{"hour", "h hr", 3600},    Unit{"day", "d", 86400},
                           Unit{"week", "w", 604800},     Unit{"month", "mo", 2629800},
                           Unit{"year", "y yr", 31557600}};

// Negative unless `text` starts with a number that is not.
double take_amount(std::string_view& text) {
  double amount = -1;
  text = trim(text);
  text = trim({std::from_chars(text.begin(), text.end(), amount).ptr, text.end()});
  return std::isfinite(amount) ? amount : -1;
}

} // namespace

Bound Bound::at_most(std::string_view count_or_share) {
  std::string_view rest = count_or_share;
  const double amount = take_amount(rest);
  const bool is_share = rest == "%";
  if (amount < 0 || (is_share ? amount > 100 : !rest.empty() || amount != std::floor(amount))) {
    fail(R"(`{}` is no number of rows, such as 10, and no share, such as "0.5%")", count_or_share);
  }
  return {.limits = {{Relation::at_most, amount}}, .is_percent = is_share};
}

bool Bound::admits(double value, uint64_t rows) const {
  if (is_percent) {
    value = rows == 0 ? 0 : value * 100 / static_cast<double>(rows);
  }
  return is_negated != std::ranges::all_of(limits, [&](const Limit& limit) {
           const std::array holds{value == limit.value, value > limit.value, value >= limit.value,
                                  value < limit.value, value <= limit.value};
           return holds.at(static_cast<size_t>(limit.relation));
         });
}

std::string Bound::description() const {
  constexpr std::array words{"", "above ", "at least ", "below ", "at most "};
  std::vector<std::string> parts;
  for (const Limit& limit : limits) {
    parts.push_back(fmt::format("{}{}{}", words.at(static_cast<size_t>(limit.relation)),
                                limit.value, is_percent ? "%" : ""));
  }
  return (is_negated ? "anything but " : "") + join(parts, " and ");
}

double seconds_in(std::string_view unit) {
  const std::string word = ascii_lower(unit);
  for (const Unit& known : units) {
    if (word == known.name || word == std::string(known.name) + 's' ||
        contains(split(known.spellings, ' '), word)) {
      return known.seconds;
    }
  }
  fail("`{}` is no unit of time; use seconds, minutes, hours, days, weeks, months or years", unit);
}

double seconds_of(std::string_view duration) {
  std::string_view unit = duration;
  const double amount = take_amount(unit);
  if (amount < 0 || unit.empty()) {
    fail(R"(`{}` is no length of time, such as "36h" or "2 days")", duration);
  }
  return amount * seconds_in(unit);
}

std::string duration_text(double seconds) {
  constexpr size_t day = 3;
  size_t unit = day;
  while (unit > 0 && seconds < units.at(unit).seconds) {
    --unit;
  }
  const double amount = std::round(seconds * 10 / units.at(unit).seconds) / 10;
  return fmt::format("{} {}{}", amount, units.at(unit).name, amount == 1 ? "" : "s");
}

} // namespace assay::contracts
