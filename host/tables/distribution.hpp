#pragma once

#include "tables/workspace.hpp"

namespace assay::tables {

// Distinct numbers with their counts. All but `add` need at least one.
class Distribution {
public:
  struct Histogram {
    double from;
    double bin_width;
    std::vector<uint64_t> counts;
  };

  explicit Distribution(Workspace& workspace) : points_(workspace) {}

  void expect(size_t count) { points_.reserve(count); }
  void add(double number, uint32_t count);

  uint64_t total() const { return total_; }
  double mean() const { return static_cast<double>(sum_ / total_); }
  // Exact, and between the two nearest values where it falls on neither.
  double quantile(double share);
  // Bins of equal width, which is whole if the numbers are. Nothing if the range is infinite.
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
