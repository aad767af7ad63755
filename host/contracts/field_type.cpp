#include "contracts/field_type.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "schema/decimal.hpp"
#include "schema/formats.hpp"
#include "schema/pattern.hpp"
#include "tables/cell.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::contracts {
namespace {

using Kind = FieldType::Kind;
using values::is_digit;
using values::iso_date;
using values::iso_datetime;
using values::iso_time;
using values::moment_by_format;

void require_known_directives(std::string_view format) {
  size_t at = format.find('%');
  if (at == std::string_view::npos) {
    fail("the format `{}` has no directive; write it as in %d/%m/%Y %H:%M:%S", format);
  }
  for (; at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (at + 1 == format.size() ||
        values::format_directives.find(format[at + 1]) == std::string_view::npos) {
      fail("the format `{}` has the unknown directive `{}`; after % may come one of {}", format,
           format.substr(at, 2), values::format_directives);
    }
  }
}

// In the order of Kind.
const std::vector<std::string>& type_names() {
  static const std::vector<std::string> names{
      "any",      "string",    "boolean",  "integer",  "number", "year",  "date",   "time",
      "datetime", "yearmonth", "duration", "geopoint", "object", "array", "geojson"};
  return names;
}

bool take(std::string_view& text, std::string_view start) {
  const bool found = !start.empty() && text.starts_with(start);
  text.remove_prefix(found ? start.size() : 0);
  return found;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

// Digits that are a number in JSON's syntax as they stand, as most are.
bool is_plain(std::string_view text, bool may_have_fraction) {
  take(text, "-");
  const std::string_view whole = take_digits(text);
  if (whole.empty() || (whole.size() > 1 && whole.front() == '0')) {
    return false;
  }
  return text.empty() ||
         (may_have_fraction && take(text, ".") && !take_digits(text).empty() && text.empty());
}

// The last group has three digits, so that "1,5" is not fifteen. Others may have two, as in India.
bool take_whole_part(std::string_view& text, std::string_view group_mark, std::string& digits) {
  digits = take_digits(text);
  size_t last = 3;
  for (std::string_view rest = text; !digits.empty() && take(rest, group_mark); text = rest) {
    const std::string_view group = take_digits(rest);
    if (last = group.size(); last < 2 || last > 3) {
      return false;
    }
    digits += group;
  }
  return last == 3;
}

bool append_exponent(std::string_view text, std::string& number) {
  constexpr size_t most_digits = 9;
  if (!take(text, "e") && !take(text, "E")) {
    return false;
  }
  number += take(text, "-") ? "e-" : "e";
  if (!number.ends_with('-')) {
    take(text, "+");
  }
  const std::string_view digits = take_digits(text);
  number += digits;
  return text.empty() && !digits.empty() && digits.size() <= most_digits;
}

bool is_duration(std::string_view text) {
  static const schema::Pattern pattern(
      R"(^-?P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?!$)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$)", "");
  return pattern.found_in(text);
}

// Longitude and latitude.
std::vector<std::string> coordinates_of(std::string_view text, std::string_view format) {
  if (format.empty()) {
    return split(text, ',');
  }
  try {
    const Json point = Json::parse(text);
    if (format == "array") {
      return point.strings();
    }
    return point.members().size() == 2 ? std::vector{point["lon"].text(), point["lat"].text()}
                                       : std::vector<std::string>();
  } catch (const Error&) {
    return {};
  }
}

bool is_geopoint(std::string_view text, std::string_view format) {
  const std::vector<std::string> parts = coordinates_of(text, format);
  const auto is_within = [&](size_t index, double limit) {
    const std::string_view part = trim(parts[index]);
    return is_plain(part, true) && std::abs(schema::nearest_double(part)) <= limit;
  };
  return parts.size() == 2 && is_within(0, 180) && is_within(1, 90);
}

std::optional<Moment> loose_moment(std::string_view text, Kind kind) {
  if (kind == Kind::time) {
    for (const char* format : {"%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%I:%M%p"}) {
      if (const auto moment = moment_by_format(text, format)) {
        return moment;
      }
    }
    return iso_time(text);
  }
  const auto written = values::WrittenDate::read(text);
  for (const auto order : {values::DateOrder::dmy, values::DateOrder::mdy}) {
    if (const auto day = written ? written->day(order) : std::nullopt) {
      const std::string iso = written->iso_text(*day);
      return written->has_time() ? iso_datetime(iso) : iso_date(iso);
    }
  }
  return std::nullopt;
}

// By RFC 7946, down to the coordinates, which must only be a list.
bool is_geojson(const Json& value) {
  const std::string& type = value["type"].text();
  if (type == "Feature") {
    return value.has("geometry") && (value["geometry"].is_null() || is_geojson(value["geometry"]));
  }
  if (type == "FeatureCollection" || type == "GeometryCollection") {
    const Json& parts = value[type == "FeatureCollection" ? "features" : "geometries"];
    return parts.is_array() && std::ranges::all_of(parts.items(), is_geojson);
  }
  return value["coordinates"].is_array() && contains({"Point", "MultiPoint", "LineString",
                                                      "MultiLineString", "Polygon", "MultiPolygon"},
                                                     type);
}

} // namespace

FieldType::FieldType(const Json& field) {
  const std::string name = field.has("type") ? field["type"].text() : "any";
  const auto known = std::ranges::find(type_names(), name);
  if (known == type_names().end()) {
    fail("the type `{}` is not one of {}", name, join(type_names(), ", "));
  }
  kind_ = static_cast<Kind>(known - type_names().begin());
  if (field.has("format") && field["format"].text() != "default") {
    set_format(field["format"].text());
  }
  decimal_mark_ = field.has("decimalChar") ? field["decimalChar"].text() : decimal_mark_;
  group_mark_ = field["groupChar"].text();
  if (kind_ == Kind::number && (decimal_mark_.empty() || decimal_mark_ == group_mark_)) {
    fail("`decimalChar` must be a character other than `groupChar`");
  }
  is_bare_ = !field.has("bareNumber") || field["bareNumber"].is_true();
  true_values_ = field.has("trueValues") ? field["trueValues"].strings() : true_values_;
  false_values_ = field.has("falseValues") ? field["falseValues"].strings() : false_values_;
}

void FieldType::set_format(const std::string& format) {
  std::string_view rest = format;
  take(rest, "fmt:");
  format_ = rest;
  if (kind_ == Kind::geopoint && (format == "array" || format == "object")) {
    return;
  }
  if (kind_ == Kind::string && contains({"email", "uri", "uuid", "binary"}, format)) {
    accepts_ = schema::find_format(format == "binary"  ? "byte"
                                   : format == "email" ? "idn-email"
                                                       : format)
                   ->accepts;
  } else if (!is_temporal() || (kind_ == Kind::yearmonth && format == "any")) {
    fail("the format `{}` is not known for this type; a string may be email, uri, uuid or binary, "
         "and a date or time may be any or as in %d/%m/%Y",
         format);
  } else if (format != "any") {
    require_known_directives(format_);
  }
}

std::string FieldType::description() const {
  const std::string& name = type_names()[static_cast<size_t>(kind_)];
  std::string text = fmt::format("{} {}", name.find_first_of("aio") == 0 ? "an" : "a", name);
  if (kind_ == Kind::boolean) {
    return fmt::format("{} ({}; {})", text, join(true_values_, ", "), join(false_values_, ", "));
  }
  if (!format_.empty()) {
    return is_loose() ? text : fmt::format("{} in the format {}", text, format_);
  }
  if (is_temporal()) {
    constexpr std::array examples{"2026-03-02", "09:30:00", "2026-03-02T09:30:00", "2026-03"};
    return fmt::format("{} such as {}", text,
                       examples.at(static_cast<size_t>(kind_) - static_cast<size_t>(Kind::date)));
  }
  if (kind_ == Kind::number) {
    return fmt::format("{} such as 1{}234{}5", text, group_mark_, decimal_mark_);
  }
  return text;
}

bool FieldType::read(const assay_cell& cell, Meaning& meaning) const {
  meaning.text = tables::text_of(cell);
  if (kind_ == Kind::any || cell.kind == ASSAY_CELL_ERROR) {
    return kind_ == Kind::any;
  }
  if (kind_ == Kind::string) {
    return cell.kind != ASSAY_CELL_JSON && (accepts_ == nullptr || accepts_(meaning.text));
  }
  if (cell.kind == ASSAY_CELL_NUMBER && (kind_ == Kind::integer || kind_ == Kind::number)) {
    return kind_ == Kind::number || schema::is_whole_number(meaning.text);
  }
  if (is_numeric()) {
    return read_number(meaning.text, meaning);
  }
  const std::string_view text = trim(meaning.text);
  if (is_temporal()) {
    const auto moment =
        cell.kind == ASSAY_CELL_DATETIME ? stored_moment(text) : written_moment(text);
    meaning.moment = moment.value_or(Moment{});
    return moment.has_value();
  }
  if (kind_ == Kind::boolean) {
    return cell.kind == ASSAY_CELL_BOOLEAN || read_boolean(text, meaning);
  }
  if (is_nested()) {
    return read_nested(text, meaning);
  }
  return kind_ == Kind::duration ? is_duration(text) : is_geopoint(text, format_);
}

bool FieldType::read_declared(const Json& value, Meaning& meaning) const {
  const std::string text = value.is_string() ? value.text() : value.dump();
  const auto fits_as = [&](uint32_t kind) {
    return read({text.data(), static_cast<uint32_t>(text.size()), kind}, meaning);
  };
  const bool fits = fits_as(value.is_number() ? ASSAY_CELL_NUMBER
                            : value.is_bool() ? ASSAY_CELL_BOOLEAN
                                              : ASSAY_CELL_TEXT) ||
                    fits_as(ASSAY_CELL_DATETIME);
  meaning.scratch = std::string(meaning.text);
  meaning.text = meaning.scratch;
  return fits;
}

bool FieldType::read_number(std::string_view text, Meaning& meaning) const {
  if (kind_ == Kind::year) {
    return text.size() == 4 && text.front() != '-' && is_plain(text, false);
  }
  const bool may_have_fraction = kind_ == Kind::number;
  if (is_plain(text, may_have_fraction && decimal_mark_ == ".")) {
    return true;
  }
  text = trim(text);
  std::string& number = meaning.scratch;
  if (number = ascii_lower(text.substr(0, 5));
      may_have_fraction && (number == "nan" || number == "inf" || number == "-inf")) {
    meaning.text = number;
    return true;
  }
  bool is_negative = take(text, "-");
  if (!is_negative) {
    take(text, "+");
  }
  if (!is_bare_) {
    // Accountants write a loss in brackets, and some programs put its sign last.
    is_negative =
        is_negative || (text.starts_with('(') && text.ends_with(')')) || text.ends_with('-');
    while (!text.empty() && !is_digit(text.front()) && !text.starts_with(decimal_mark_)) {
      is_negative = is_negative || text.front() == '-';
      text.remove_prefix(1);
    }
    text = text.substr(0, text.find_last_of("0123456789") + 1);
  }
  if (!take_whole_part(text, group_mark_, number)) {
    return false;
  }
  const std::string_view fraction =
      may_have_fraction && take(text, decimal_mark_) ? take_digits(text) : "";
  if (number.empty() && fraction.empty()) {
    return false;
  }
  number.erase(0, number.find_first_not_of('0'));
  number = fmt::format("{}{}{}{}", is_negative ? "-" : "", number.empty() ? "0" : number,
                       fraction.empty() ? "" : ".", fraction);
  const bool fits = text.empty() || (may_have_fraction && append_exponent(text, number));
  meaning.text = number;
  return fits;
}

std::optional<Moment> FieldType::written_moment(std::string_view text) const {
  if (!format_.empty()) {
    return is_loose() ? loose_moment(text, kind_) : moment_by_format(text, format_);
  }
  switch (kind_) {
  case Kind::date:
    return iso_date(text);
  case Kind::time:
    return iso_time(text);
  case Kind::datetime:
    return iso_datetime(text);
  default:
    return text.size() == 7 ? moment_by_format(text, "%Y-%m") : std::nullopt;
  }
}

// A spreadsheet stores a day and its midnight alike, and how it shows them is no part of the value.
std::optional<Moment> FieldType::stored_moment(std::string_view text) const {
  if (kind_ == Kind::time) {
    return iso_time(text);
  }
  const auto day = iso_date(text);
  const auto moment = day ? day : iso_datetime(text);
  return moment && (kind_ == Kind::datetime || moment->is_midnight()) ? moment : std::nullopt;
}

bool FieldType::read_boolean(std::string_view text, Meaning& meaning) const {
  const bool is_true = contains(true_values_, text);
  meaning.text = is_true ? "true" : "false";
  return is_true || contains(false_values_, text);
}

bool FieldType::read_nested(std::string_view text, Meaning& meaning) const {
  if (!text.starts_with(kind_ == Kind::array ? '[' : '{')) {
    return false;
  }
  try {
    const Json value = Json::parse(text);
    meaning.items = value.items().size() + value.members().size();
    meaning.scratch = value.dump();
    meaning.text = meaning.scratch;
    return kind_ != Kind::geojson || is_geojson(value);
  } catch (const Error&) {
    return false;
  }
}

std::string_view FieldType::key(Meaning& meaning) const {
  constexpr size_t exact_digits = 15;
  if (is_temporal()) {
    return {reinterpret_cast<const char*>(&meaning.moment), sizeof meaning.moment};
  }
  const std::string_view text = meaning.text;
  const bool is_short = text.size() < exact_digits && !text.starts_with('-');
  if (!is_numeric() || (is_short && is_plain(text, false))) {
    return text;
  }
  // 5, 5.0 and 0.5e1 are one number.
  const schema::Decimal exact(text);
  const double nearest = schema::nearest_double(text);
  meaning.scratch = exact.is_whole() && std::abs(nearest) < 1e15
                        ? std::to_string(static_cast<int64_t>(nearest))
                        : exact.canonical();
  return meaning.scratch;
}

} // namespace assay::contracts
