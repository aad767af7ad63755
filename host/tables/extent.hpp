// The digits that a column's numbers need.
#pragma once

#include "tables/native.hpp"

#include <cmath>

namespace assay::tables {

class Extent {
public:
  void add(const Value& number) {
    if (number.kind == Value::Kind::integer) {
      least_ = std::min(least_, number.integer);
      greatest_ = std::max(greatest_, number.integer);
    } else if (number.kind == Value::Kind::real && fits_scale(number.real)) {
      widest_ = std::max(widest_, std::abs(number.real));
    } else {
      add_figure(number);
    }
  }

  // Sets `precision` and `scale`.
  void describe(ColumnInfo& column) const;
  // Whether reals alone, whatever others are added, would be floating point.
  bool is_floating() const { return overflows_ || has_computed_; }
  bool has_only_bits() const { return least_ == 0 && greatest_ <= 1; }

private:
  bool fits_scale(double real) const {
    const double power = powers_of_ten[std::min(scale_, most_plain_decimals)];
    return std::abs(real * power) < powers_of_ten.back() &&
           static_cast<double>(nearest_integer(real * power)) / power == real;
  }
  void add_figure(const Value& number);

  static constexpr int most_plain_decimals = 6;

  int64_t least_ = 0;
  int64_t greatest_ = 0;
  double widest_ = 0;
  int whole_digits_ = 0;
  int scale_ = 0;
  bool has_computed_ = false; // a real that looks like the result of floating-point arithmetic
  bool has_decimal_ = false;
  bool overflows_ = false;
};

} // namespace assay::tables
