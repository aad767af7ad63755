#include "parquet/leaf.hpp"

#include "common/utf8.hpp"
#include "parquet/corruption.hpp"

#include <simdjson.h>

#include <algorithm>

namespace assay::parquet {
namespace {

using Kind = sdk::DataType::Kind;
constexpr int32_t most_decimal_digits = 38;
constexpr size_t widest_decimal = 128;

void require_fit(bool holds) {
  require(holds, "parquet.schema", "a column's logical type does not fit how it is stored");
}

LogicalType logical_type_of(const SchemaElement& element) {
  if (element.logical || !element.converted) {
    return element.logical.value_or(LogicalType{});
  }
  const Converted converted = *element.converted;
  const auto time_type = [&](Converted in_millis) {
    TimeType time{true, {}};
    (converted == in_millis ? time.unit.millis : time.unit.micros).emplace();
    return time;
  };
  LogicalType logical;
  if (converted == Converted::utf8 || converted == Converted::enumeration) {
    logical.string.emplace();
  } else if (converted == Converted::json) {
    logical.json.emplace();
  } else if (converted == Converted::decimal) {
    logical.decimal = {element.scale.value_or(0), element.precision.value_or(0)};
  } else if (converted == Converted::date) {
    logical.date.emplace();
  } else if (converted == Converted::time_millis || converted == Converted::time_micros) {
    logical.time = time_type(Converted::time_millis);
  } else if (converted == Converted::timestamp_millis || converted == Converted::timestamp_micros) {
    logical.timestamp = time_type(Converted::timestamp_millis);
  } else if (converted >= Converted::uint8 && converted <= Converted::uint64) {
    logical.integer = {0, false};
  }
  return logical;
}

// Nanoseconds of the day, then a Julian day. Microseconds reach every year that writers use, and
// Spark's last ones only if the sum wraps as its own did.
bool append_int96(std::string_view stored, std::string& out) {
  constexpr uint64_t julian_1970 = 2'440'588;
  constexpr uint64_t micros_in_day = 86'400'000'000;
  const auto nanos = sdk::load<int64_t>(stored.data());
  const uint64_t days = static_cast<uint64_t>(sdk::load<int32_t>(stored.data() + 8)) - julian_1970;
  out += sdk::bytes_of(days * micros_in_day + static_cast<uint64_t>(nanos / 1000));
  return nanos % 1000 == 0;
}

// Months, days and milliseconds. A month counts as 30 days.
bool append_interval(std::string_view stored, std::string& out) {
  const auto [months, days, millis] = sdk::load<std::array<uint32_t, 3>>(stored.data());
  out += sdk::bytes_of((uint64_t{months} * 30 + days) * 86'400'000 + millis);
  return months == 0;
}

bool is_negative(std::string_view big_endian) {
  return !big_endian.empty() && static_cast<signed char>(big_endian[0]) < 0;
}

void append_decimal(std::string_view stored, size_t width, std::string& out) {
  const char sign = is_negative(stored) ? '\xFF' : '\0';
  const std::string_view kept = stored.substr(stored.size() - std::min(stored.size(), width));
  require(stored.find_first_not_of(sign) >= stored.size() - kept.size() &&
              is_negative(kept) == is_negative(stored),
          "parquet.value", "a decimal has more digits than its column allows");
  std::array<char, sizeof(sdk::Int128)> bytes{};
  bytes.fill(sign);
  std::reverse_copy(kept.begin(), kept.end(), bytes.begin());
  out.append(bytes.data(), width);
}

// Long division by ten, on the bytes of a number's size.
void spell_wide_decimal(std::string_view stored, size_t scale, std::string& out) {
  require(stored.size() <= widest_decimal, "parquet.value",
          "a decimal has more digits than its column allows");
  std::vector<uint8_t> size(stored.begin(), stored.end());
  if (is_negative(stored)) {
    out += '-';
    bool carries = true;
    std::for_each(size.rbegin(), size.rend(), [&](uint8_t& byte) {
      byte = static_cast<uint8_t>(~byte + (carries ? 1 : 0));
      carries = carries && byte == 0;
    });
  }
  std::string digits;
  while (digits.size() <= scale || std::ranges::count(size, 0) < std::ssize(size)) {
    unsigned rest = 0;
    for (uint8_t& byte : size) {
      rest = rest * 256 + byte;
      byte = static_cast<uint8_t>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
  }
  out.append(digits.insert(scale, scale > 0 ? "." : "").rbegin(), digits.rend());
}

void spell_uuid(std::string_view stored, std::string& out) {
  constexpr std::string_view digits = "0123456789abcdef";
  for (size_t at = 0; at < stored.size(); ++at) {
    if (at >= 4 && at <= 10 && at % 2 == 0) {
      out += '-';
    }
    const auto byte = static_cast<uint8_t>(stored[at]);
    out.append({digits[byte >> 4U], digits[byte & 15U]});
  }
}

float from_float16(uint16_t bits) {
  const int exponent = bits >> 10U & 31;
  const auto fraction = static_cast<float>(bits & 1023U);
  const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15U != 0 ? -size : size;
}

// simdjson also rejects what is only too large or too deep for it.
bool may_be_json(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  const simdjson::error_code error = parser.parse(text.data(), text.size()).error();
  return error == simdjson::SUCCESS || error == simdjson::NUMBER_ERROR ||
         error == simdjson::DEPTH_ERROR;
}

} // namespace

Leaf::Leaf(const SchemaElement& element) : physical(element.type.value_or(Physical{-1})) {
  constexpr std::array<sdk::DataType, 8> types{{{Kind::boolean, 1},
                                                {Kind::integer, 4},
                                                {Kind::integer, 8},
                                                {Kind::timestamp, 8, 6},
                                                {Kind::real, 4},
                                                {Kind::real, 8},
                                                {Kind::binary},
                                                {Kind::binary}}};
  require(static_cast<size_t>(physical) < types.size(), "parquet.schema",
          "a column has no type that the format defines");
  type = types[static_cast<size_t>(physical)];
  stored_width = type.width;
  if (physical == Physical::int96) {
    stored_width = 12;
    conversion = Conversion::int96;
    is_ordered = false;
    return;
  }
  if (physical == Physical::fixed_bytes) {
    require(element.type_length > 0, "parquet.schema", "a column of fixed width has no width");
    stored_width = element.type_length.value_or(0);
  }
  if (element.converted == Converted::interval) {
    require_fit(stored_width == 12);
    type = {Kind::duration, 8, 3};
    conversion = Conversion::interval;
    is_ordered = false;
    return;
  }
  read_annotation(logical_type_of(element));
  // Binary data under an annotation that is not read here, such as a geometry.
  is_ordered = is_ordered && !(type.kind == Kind::binary && element.logical);
}

void Leaf::read_annotation(const LogicalType& logical) {
  if (logical.string || logical.enumeration || logical.json) {
    require_fit(type.kind == Kind::binary);
    type.kind = logical.json ? Kind::json : Kind::text;
  } else if (logical.decimal) {
    read_decimal(*logical.decimal);
  } else if (logical.date) {
    require_fit(physical == Physical::int32);
    type.kind = Kind::date;
  } else if (logical.time) {
    read_time(Kind::time, *logical.time);
  } else if (logical.timestamp) {
    read_time(Kind::timestamp, *logical.timestamp);
  } else if (logical.integer) {
    require_fit(type.kind == Kind::integer);
    type.kind = logical.integer->is_signed ? Kind::integer : Kind::unsigned_integer;
  } else if (logical.uuid || logical.float16) {
    require_fit(physical == Physical::fixed_bytes && stored_width == (logical.uuid ? 16 : 2));
    type = logical.uuid ? sdk::DataType{Kind::text} : sdk::DataType{Kind::real, 4};
    conversion = logical.uuid ? Conversion::uuid : Conversion::float16;
  }
}

void Leaf::read_decimal(const DecimalType& decimal) {
  const bool is_bytes = type.kind == Kind::binary;
  require_fit(decimal.precision > 0 && decimal.scale >= 0 && decimal.scale <= decimal.precision &&
              decimal.precision <= static_cast<int32_t>(is_bytes ? widest_decimal * 2 : 19) &&
              (is_bytes || type.kind == Kind::integer));
  if (decimal.precision > most_decimal_digits) {
    type = {Kind::text};
    conversion = Conversion::wide_decimal;
    wide_scale = decimal.scale;
    is_ordered = false;
    return;
  }
  if (is_bytes) {
    type.width = decimal.precision > 18 ? 16 : 8;
    conversion = Conversion::decimal;
  }
  type = {Kind::decimal, type.width, static_cast<uint8_t>(decimal.scale),
          static_cast<uint8_t>(decimal.precision)};
}

void Leaf::read_time(Kind kind, const TimeType& time) {
  if (!time.unit.millis && !time.unit.micros && !time.unit.nanos) {
    unsupported("a column's times are in a unit that Assay does not know");
  }
  require_fit(physical ==
              (kind == Kind::time && time.unit.millis ? Physical::int32 : Physical::int64));
  type.kind = kind;
  type.scale = time.unit.millis ? 3 : time.unit.micros ? 6 : 9;
  type.is_utc = kind == Kind::timestamp && time.is_utc;
}

bool Leaf::convert(const sdk::ValueList& stored, sdk::ValueList& out) const {
  bool is_exact = true;
  for (size_t at = 0, count = stored.size(); at < count; ++at) {
    const std::string_view value = stored[at];
    switch (conversion) {
    case Conversion::none:
      out.bytes += value;
      break;
    case Conversion::int96:
      is_exact &= append_int96(value, out.bytes);
      break;
    case Conversion::decimal:
      append_decimal(value, type.width, out.bytes);
      break;
    case Conversion::wide_decimal:
      spell_wide_decimal(value, wide_scale, out.bytes);
      break;
    case Conversion::uuid:
      spell_uuid(value, out.bytes);
      break;
    case Conversion::float16:
      out.bytes += sdk::bytes_of(from_float16(sdk::load<uint16_t>(value.data())));
      break;
    case Conversion::interval:
      is_exact &= append_interval(value, out.bytes);
      break;
    }
    out.end_value();
  }
  return is_exact;
}

void Leaf::check_text(const sdk::ValueList& values, size_t first) const {
  if (type.kind != Kind::text && type.kind != Kind::json) {
    return;
  }
  bool is_whole = common::is_utf8(std::string_view(values.bytes).substr(values.offsets[first]));
  for (size_t at = first; at < values.size(); ++at) {
    is_whole &= !common::is_continuation(values.bytes[values.offsets[at]]);
  }
  require(is_whole, "parquet.value", "a value of text is not UTF-8");
  for (size_t at = first; type.kind == Kind::json && at < values.size(); ++at) {
    require(may_be_json(values[at]), "parquet.value", "a value in a column of JSON is not JSON");
  }
}

} // namespace assay::parquet
