#include "tables/distribution.hpp"

#include <cmath>
#include <numeric>

namespace assay::tables {

void Distribution::add(double number, uint32_t count) {
  least_ = total_ == 0 ? number : std::min(least_, number);
  greatest_ = total_ == 0 ? number : std::max(greatest_, number);
  points_.push({number, count});
  total_ += count;
  sum_ += static_cast<long double>(number) * count;
}

// Halves the stretch that holds the rank until one point is left, which costs less than a sort.
double Distribution::ranked(uint64_t rank) {
  if (cuts_.empty()) {
    cuts_ = {{0, 0}, {points_.size(), total_}};
  }
  for (;;) {
    const auto after = std::find_if(cuts_.begin(), cuts_.end(),
                                    [&](const auto& cut) { return cut.second > rank; });
    const auto [first, before] = *std::prev(after);
    if (after->first - first == 1) {
      return points_[first].number;
    }
    Point* begin = points_.begin() + first;
    Point* middle = begin + (after->first - first) / 2;
    Point* end = points_.begin() + after->first;
    const auto is_less = [](const Point& left, const Point& right) {
      return left.number < right.number;
    };
    if (!std::is_sorted(begin, end, is_less)) {
      std::nth_element(begin, middle, end, is_less);
    }
    cuts_.emplace(after, middle - points_.begin(),
                  std::accumulate(begin, middle, before, [](uint64_t sum, const Point& point) {
                    return sum + point.count;
                  }));
  }
}

double quantile_among(uint64_t total, double share, const std::function<double(uint64_t)>& ranked) {
  const double position = share * static_cast<double>(total - 1);
  const auto rank = static_cast<uint64_t>(position);
  const double beyond = position - static_cast<double>(rank);
  return beyond == 0 ? ranked(rank) : std::lerp(ranked(rank), ranked(rank + 1), beyond);
}

double Distribution::quantile(double share) {
  return quantile_among(total_, share, [&](uint64_t rank) { return ranked(rank); });
}

std::optional<Distribution::Histogram> Distribution::Histogram::over(double least, double greatest,
                                                                     bool is_discrete) {
  constexpr double most_bins = 12;
  const double range = greatest - least + (is_discrete ? 1 : 0);
  if (!std::isfinite(range)) {
    return std::nullopt;
  }
  const double width = is_discrete ? std::ceil(range / most_bins) : range / most_bins;
  const double bins = width == 0 ? 1 : is_discrete ? std::ceil(range / width) : most_bins;
  return Histogram{least, width, std::vector<uint64_t>(static_cast<size_t>(bins))};
}

std::optional<Distribution::Histogram> Distribution::histogram(bool is_discrete) const {
  std::optional<Histogram> histogram = Histogram::over(least_, greatest_, is_discrete);
  if (histogram) {
    for (const Point& point : points_) {
      histogram->counts[histogram->bin_of(point.number)] += point.count;
    }
  }
  return histogram;
}

} // namespace assay::tables
