#include "export/column_form.hpp"

#include "base/text.hpp"
#include "tables/native.hpp"

#include <algorithm>

namespace assay::exporting {
namespace {

using tables::ColumnType;
using tables::Value;
using Kind = sdk::DataType::Kind;

constexpr size_t most_digits = 38;
constexpr size_t digits_in_64_bits = 18;
constexpr uint8_t microsecond_digits = 6;

// Takes a decimal's text, which has no exponent.
size_t decimals_in(std::string_view text) {
  return text.size() - std::min(text.find('.'), text.size() - 1) - 1;
}

sdk::Int128 scaled(const Value& number, unsigned scale) {
  if (number.kind == Value::Kind::integer) {
    return number.integer * sdk::power_of_ten(scale);
  }
  sdk::Int128 digits = 0;
  for (const char letter : number.text) {
    digits = letter >= '0' ? digits * 10 + (letter - '0') : digits;
  }
  digits *= sdk::power_of_ten(scale - decimals_in(number.text));
  return number.text.starts_with('-') ? -digits : digits;
}

// DuckDB writes NaN and Infinity into JSON, which has neither.
bool is_strict_json(std::string_view text) {
  if (text.find("NaN") != text.npos || text.find("Inf") != text.npos ||
      text.find("nan") != text.npos || text.find("inf") != text.npos) {
    try {
      Json::parse(text);
    } catch (const Error&) {
      return false;
    }
  }
  return true;
}

} // namespace

bool ColumnForm::is_temporal() const {
  return declared_.type >= ColumnType::date && declared_.type <= ColumnType::duration;
}

void ColumnForm::see(const Value& value) {
  kinds_ |= 1U << static_cast<uint32_t>(value.kind);
  if (value.kind == Value::Kind::integer) {
    const auto bits = static_cast<uint64_t>(value.integer);
    widest_integer_ = std::max(widest_integer_, value.integer < 0 ? -bits : bits);
  } else if (value.kind == Value::Kind::decimal) {
    const std::string_view whole = value.text.substr(0, value.text.find('.'));
    whole_digits_ = std::max(whole_digits_,
                             whole.size() - std::min(whole.find_first_not_of("-0"), whole.size()));
    scale_ = std::max(scale_, decimals_in(value.text));
  } else if (value.kind == Value::Kind::text) {
    see_text(value.text);
  }
}

void ColumnForm::see_text(std::string_view text) {
  if (is_temporal()) {
    const std::optional<int64_t> ticks = ticks_of(text);
    has_misfit_ |= !ticks;
    needs_microseconds_ |= ticks.value_or(0) % 1000 != 0;
    return;
  }
  has_bytes_ |= !is_utf8(text);
  has_misfit_ |= declared_.type == ColumnType::json && !is_strict_json(text);
}

// Days or microseconds. Nothing for infinity, years BC, months, or a part of a microsecond.
std::optional<int64_t> ColumnForm::ticks_of(std::string_view text) const {
  if (const size_t point = text.find('.'); point != text.npos) {
    const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
    if (end - point - 1 > microsecond_digits) {
      return std::nullopt;
    }
  }
  text.remove_suffix(text.ends_with("+00") ? 3 : 0);
  std::string with_clock;
  if (text.ends_with("day") || text.ends_with("days")) {
    text = with_clock.append(text).append(" 00:00:00");
  }
  thread_local tables::ColumnInfo column;
  column.type = declared_.type;
  const auto ticks = tables::native(Value::of(text), column);
  return ticks ? std::optional(static_cast<int64_t>(*ticks)) : std::nullopt;
}

sdk::DataType ColumnForm::type_of_numbers() const {
  if (declared_.type == ColumnType::boolean) {
    return {Kind::boolean, 1};
  }
  if (holds(Value::Kind::decimal) || declared_.precision > 0) {
    const size_t scale = holds(Value::Kind::decimal) ? scale_ : declared_.scale;
    const size_t whole = std::max({whole_digits_, size_t{declared_.precision - declared_.scale},
                                   holds(Value::Kind::integer) ? digits_in_64_bits + 1 : 0});
    if (whole + scale > most_digits || holds(Value::Kind::real)) {
      return {Kind::text};
    }
    // The engine's precision fits just these values, which the next file's might not.
    const bool is_wide = whole + scale > digits_in_64_bits;
    return {Kind::decimal, is_wide ? uint8_t{16} : uint8_t{8}, static_cast<uint8_t>(scale),
            static_cast<uint8_t>(is_wide ? most_digits : digits_in_64_bits)};
  }
  if (holds(Value::Kind::real) || declared_.type == ColumnType::real) {
    return widest_integer_ <= uint64_t{1} << 53U ? sdk::DataType{Kind::real, 8} : sdk::DataType{};
  }
  return {Kind::integer, 8};
}

sdk::DataType ColumnForm::type_of_text() const {
  switch (has_misfit_ ? ColumnType::text : declared_.type) {
  case ColumnType::date:
    return {Kind::date, 4};
  case ColumnType::datetime:
    return {Kind::timestamp, 8, microsecond_digits, 0, declared_.has_zone};
  case ColumnType::time:
    return {Kind::time, 8, microsecond_digits};
  case ColumnType::duration:
    return {Kind::duration, 8, needs_microseconds_ ? microsecond_digits : uint8_t{3}};
  case ColumnType::json:
    return {Kind::json};
  default:
    return {Kind::text};
  }
}

sdk::DataType ColumnForm::type() const {
  if (holds(Value::Kind::blob) || has_bytes_) {
    return {Kind::binary};
  }
  const bool has_numbers =
      holds(Value::Kind::integer) || holds(Value::Kind::real) || holds(Value::Kind::decimal) ||
      (declared_.type >= ColumnType::boolean && declared_.type <= ColumnType::real);
  return has_numbers && !holds(Value::Kind::text) ? type_of_numbers() : type_of_text();
}

bool ColumnForm::falls_back_to_text() const {
  return type().width == 0 && (has_misfit_ || holds(Value::Kind::integer) ||
                               holds(Value::Kind::real) || holds(Value::Kind::decimal));
}

void ColumnForm::append(const Value& value, sdk::ColumnData& column) const {
  column.present.push_back(value.is_null() ? 0 : 1);
  if (value.is_null()) {
    return;
  }
  const sdk::DataType& type = column.type;
  if (type.width == 0) {
    const bool has_text = !value.is_number() || value.kind == Value::Kind::decimal;
    column.values.push_back(has_text ? value.text
                                     : std::string_view(tables::canonical_text(value)));
  } else if (type.kind == Kind::real) {
    column.values.push_back(sdk::bytes_of(value.number()));
  } else {
    const sdk::Int128 number = type.kind == Kind::decimal ? scaled(value, type.scale)
                               : is_temporal()
                                   ? ticks_of(value.text).value_or(0) / (type.scale == 3 ? 1000 : 1)
                                   : value.integer;
    column.values.push_back(sdk::bytes_of(number).substr(0, type.width));
  }
}

} // namespace assay::exporting
