#pragma once

#include "tables/workspace.hpp"

#include <functional>

namespace assay::tables {

// Of `total` numbers, of which `ranked` gives the one at a place in rising order. Exact, and
// between the two nearest where it falls on neither.
double quantile_among(uint64_t total, double share, const std::function<double(uint64_t)>& ranked);

// Distinct numbers with their counts. All but `add` need at least one.
class Distribution {
public:
  struct Histogram {
    // Empty bins of equal width, which is whole if the numbers are. Nothing for an infinite range.
    static std::optional<Histogram> over(double least, double greatest, bool is_discrete);

    size_t bin_of(double number) const {
      const auto last = static_cast<double>(counts.size() - 1);
      return bin_width == 0 ? 0 : static_cast<size_t>(std::min((number - from) / bin_width, last));
    }

    double from;
    double bin_width;
    std::vector<uint64_t> counts;
  };

  explicit Distribution(Workspace& workspace) : points_(workspace) {}

  void expect(size_t count) { points_.reserve(count); }
  void add(double number, uint32_t count);

  uint64_t total() const { return total_; }
  double mean() const { return static_cast<double>(sum_ / total_); }
  double quantile(double share);
  std::optional<Histogram> histogram(bool is_discrete) const;

private:
  struct [[gnu::packed]] Point {
    double number;
    uint32_t count;
  };

  double ranked(uint64_t rank);

  Buffer<Point> points_;
  uint64_t total_ = 0;
  long double sum_ = 0;
  double least_ = 0;
  double greatest_ = 0;
  // Where earlier selections have cut `points_`: {index, the count before it}, rising.
  std::vector<std::pair<size_t, uint64_t>> cuts_;
};

} // namespace assay::tables
