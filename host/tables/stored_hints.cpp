#include "tables/stored_hints.hpp"

#include "tables/native.hpp"

#include <assay/plugin.hpp>
#include <assay/spelling.hpp>
#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>

namespace assay::tables {
namespace {

using Kind = sdk::DataType::Kind;
using sdk::Int128;

// A bound is inclusive, so a value between two of the type's may become either.
Int128 rescaled(Int128 digits, int from, int to) {
  return to >= from ? digits * sdk::power_of_ten(to - from) : digits / sdk::power_of_ten(from - to);
}

std::optional<Int128> whole_number_of(const std::string& text, const sdk::DataType& type,
                                      bool is_upper) {
  constexpr int microsecond_digits = 6;
  if (type.kind == Kind::date || type.kind == Kind::timestamp) {
    const auto date = values::WrittenDate::read(text);
    const auto number =
        date && date->time_form().zone == 0
            ? native(Value::of(text),
                     {.name = "",
                      .type = type.kind == Kind::date ? ColumnType::date : ColumnType::datetime})
            : std::nullopt;
    if (!number || type.kind == Kind::date) {
      return number;
    }
    // The engine sees whole microseconds.
    const int slack = type.scale > microsecond_digits ? 1000 : 0;
    return rescaled(*number, microsecond_digits, type.scale) + (is_upper ? slack : 0);
  }
  const auto plain = values::plain_number(text);
  const bool is_figure = type.kind == Kind::integer || type.kind == Kind::unsigned_integer ||
                         type.kind == Kind::decimal;
  if (!plain || !is_figure || type.scale > 18) {
    return std::nullopt;
  }
  return rescaled(plain->digits, static_cast<int>(plain->decimals), type.scale);
}

std::optional<std::string> bound_of(const std::string& text, const sdk::DataType& type,
                                    bool is_upper) {
  if (type.kind == Kind::text) {
    return text;
  }
  if (const auto plain = values::plain_number(text); plain && type.kind == Kind::real) {
    // The engine's own reading of the literal may differ in the last place.
    const double away = is_upper ? INFINITY : -INFINITY;
    const double real = std::nextafter(plain->real(), away);
    return std::string(type.width == 8 ? sdk::bytes_of(real)
                                       : sdk::bytes_of(static_cast<float>(real)));
  }
  const std::optional<Int128> number = whole_number_of(text, type, is_upper);
  if (!number) {
    return std::nullopt;
  }
  const std::string bytes(sdk::bytes_of(*number).substr(0, type.width));
  return sdk::whole_number(type, bytes) == *number ? std::optional(bytes) : std::nullopt;
}

} // namespace

void StoredHints::add(const Hint& hint, const sdk::DataType& type) {
  using enum Hint::Comparison;
  // A date or time that is an odd cell is NULL to the engine, and not to the source.
  const bool may_be_odd = type.kind >= Kind::date && type.kind <= Kind::duration;
  if (hint.comparison == not_null || (hint.comparison == is_null && !may_be_odd)) {
    add(hint.column, hint.comparison == is_null ? ASSAY_HINT_IS_NULL : ASSAY_HINT_NOT_NULL, "");
  }
  // The engine would cast the column's text to a number, or round a string to the column's scale.
  if (hint.is_text ? type.kind <= Kind::decimal : type.kind == Kind::text) {
    return;
  }
  const auto bound = [&](bool is_upper, Hint::Comparison strict, Hint::Comparison loose) {
    return hint.comparison == equal || hint.comparison == strict || hint.comparison == loose
               ? bound_of(hint.value, type, is_upper)
               : std::nullopt;
  };
  const std::optional<std::string> low = bound(false, greater, at_least);
  const std::optional<std::string> high = bound(true, less, at_most);
  if (low) {
    add(hint.column, low == high ? ASSAY_HINT_EQUAL : ASSAY_HINT_AT_LEAST, *low);
  }
  if (high && high != low) {
    add(hint.column, ASSAY_HINT_AT_MOST, *high);
  }
}

void StoredHints::add(uint32_t column, uint32_t comparison, std::string value) {
  hints_.push_back({column, comparison, sdk::text(values_.emplace_back(std::move(value)))});
}

} // namespace assay::tables
