// What a count or a measure must be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::contracts {

struct Bound {
  enum class Relation : uint8_t { equal, above, at_least, below, at_most };
  struct Limit {
    Relation relation = Relation::equal;
    double value = 0;
  };

  // Takes "2%" or "10". Throws Error.
  static Bound at_most(std::string_view count_or_share);

  // A percentage is of `rows`.
  bool admits(double value, uint64_t rows = 0) const;
  // Such as "at least 5 and below 10".
  std::string description() const;

  std::vector<Limit> limits{}; // all must hold
  bool is_negated = false;
  bool is_percent = false;
};
constexpr Bound::Relation last_of(Bound::Relation) { return Bound::Relation::at_most; }

// Of a unit such as `h`, `hours` or `day`. Throws Error.
double seconds_in(std::string_view unit);
// Of "36h" or "2 days". Throws Error.
double seconds_of(std::string_view duration);
// Such as "2.5 days".
std::string duration_text(double seconds);

} // namespace assay::contracts
