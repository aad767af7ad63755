#include "tables/extent.hpp"

#include <assay/values/numbers.hpp>

namespace assay::tables {

void Extent::add_figure(const Value& number) {
  // Beyond these, products would soon overflow as decimals.
  constexpr int most_decimals = 12;
  constexpr int most_whole_digits = 18;
  const auto figure = Figure::of(number);
  if (!figure) {
    overflows_ = true;
    return;
  }
  whole_digits_ = std::max(whole_digits_, figure->whole_digits());
  scale_ = std::max(scale_, figure->decimals());
  if (number.kind == Value::Kind::decimal) {
    has_decimal_ = true;
    return;
  }
  const bool fills_a_double = figure->digit_count >= static_cast<int>(values::exact_digits) &&
                              figure->decimals() > most_plain_decimals;
  has_computed_ = has_computed_ || fills_a_double || figure->decimals() > most_decimals ||
                  figure->whole_digits() > most_whole_digits;
}

void Extent::describe(ColumnInfo& column) const {
  int whole_digits = std::max(whole_digits_, scale_ == 0 ? 1 : 0);
  for (const Value& end : {Value::of(least_), Value::of(greatest_), Value::of(widest_)}) {
    whole_digits = std::max(whole_digits, Figure::of(end).value_or(Figure{}).whole_digits());
  }
  if (!overflows_ && whole_digits + scale_ <= Figure::most_digits &&
      (has_decimal_ || !has_computed_)) {
    column.precision = whole_digits + scale_;
    column.scale = scale_;
  }
}

} // namespace assay::tables
