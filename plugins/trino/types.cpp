#include "types.hpp"

#include <assay/spelling.hpp>

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <map>

namespace assay::trino {
namespace {

using Kind = sdk::DataType::Kind;

constexpr std::string_view instant = "timestamp with time zone";

bool is_nested(const Type& type) {
  return type.name == "array" || type.name == "map" || type.name == "row";
}

std::optional<sdk::DataType> own_type(const Type& type) {
  static const std::map<std::string_view, sdk::DataType> plain{
      {"bigint", {Kind::integer, 8}},  {"boolean", {Kind::boolean, 1}},
      {"char", {Kind::text}},          {"date", {Kind::date, 4}},
      {"double", {Kind::real, 8}},     {"integer", {Kind::integer, 4}},
      {"real", {Kind::real, 4}},       {"smallint", {Kind::integer, 2}},
      {"tinyint", {Kind::integer, 1}}, {"varbinary", {Kind::binary}},
      {"varchar", {Kind::text}}};
  if (const auto found = plain.find(type.name); found != plain.end()) {
    return found->second;
  }
  if (type.name == "decimal") {
    return sdk::DataType{Kind::decimal, 16, static_cast<uint8_t>(type.numbers.at(1)),
                         static_cast<uint8_t>(type.numbers.at(0))};
  }
  const uint8_t scale = !type.numbers.empty() && type.numbers[0] > 6 ? 9 : 6;
  if (type.name == "time") {
    return sdk::DataType{Kind::time, 8, scale};
  }
  if (type.name == "timestamp" || type.name == instant) {
    return sdk::DataType{Kind::timestamp, 8, scale, 0, type.name == instant};
  }
  return std::nullopt;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (size < padding) {
    throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
  }
  bytes.resize(size - padding);
  return bytes;
}

// From "2026-03-02 10:00:00 UTC" or "... +01:00". A region's clocks show some times twice a year,
// so the name of one does not tell the instant.
std::string with_offset(std::string_view text, const std::string& column) {
  const size_t space = text.rfind(' ');
  const std::string_view zone = text.substr(space + 1);
  if (zone != "UTC" && !zone.starts_with('+') && !zone.starts_with('-')) {
    throw sdk::ServerError(ASSAY_SERVER_STATEMENT,
                           fmt::format("the column {} gives a time zone by its region; select it "
                                       "AT TIME ZONE 'UTC'",
                                       column),
                           ASSAY_SERVER_UNFIT_VALUE);
  }
  return fmt::format("{}{}", text.substr(0, space), zone == "UTC" ? "Z" : zone);
}

// Of a value that is not nested.
std::string text_of(const Type& type, Element value) {
  if (value.type() == simdjson::dom::element_type::DOUBLE) {
    return fmt::to_string(double{value});
  }
  if (!value.is_string()) {
    return simdjson::minify(value);
  }
  const std::string_view text = value;
  if (type.name == "varbinary") {
    return from_base64(text);
  }
  // The server ignores the padding too, when it compares.
  return std::string(type.name == "char" ? text.substr(0, text.find_last_not_of(' ') + 1) : text);
}

void append_json(const Type& type, Element value, std::string& out);

void append_key(std::string_view key, std::string& out) {
  sdk::spell_json_string(key, out);
  out += ':';
}

// The server sends a row as a list. Masks need the names of its fields.
void append_nested(const Type& type, Element value, std::string& out) {
  const bool has_names =
      type.name == "map" ||
      (type.name == "row" &&
       std::ranges::any_of(type.parts, [](const Type& part) { return !part.field.empty(); }));
  out += has_names ? '{' : '[';
  size_t count = 0;
  if (type.name == "map") {
    for (const auto [key, item] : simdjson::dom::object(value)) {
      out += count++ > 0 ? "," : "";
      append_key(key, out);
      append_json(type.parts.at(1), item, out);
    }
  } else {
    for (const Element item : Array(value)) {
      const Type& part = type.parts.at(type.name == "row" ? count : 0);
      out += count > 0 ? "," : "";
      if (has_names) {
        append_key(part.field.empty() ? fmt::format("field{}", count) : part.field, out);
      }
      append_json(part, item, out);
      ++count;
    }
  }
  out += has_names ? '}' : ']';
}

void append_json(const Type& type, Element value, std::string& out) {
  if (is_nested(type) && !value.is_null()) {
    append_nested(type, value, out);
  } else if (!value.is_string() || type.name == "decimal" || type.name == "json") {
    out += text_of(type, value);
  } else {
    sdk::spell_json({type.name == "varbinary" ? Kind::binary : Kind::text}, text_of(type, value),
                    out);
  }
}

} // namespace

Type::Type(Element signature) : name(std::string_view{signature["rawType"]}) {
  for (const Element argument : Array(signature["arguments"])) {
    const std::string_view kind = argument["kind"];
    const Element value = argument["value"];
    if (kind == "LONG") {
      numbers.push_back(uint64_t{value});
    } else if (kind == "TYPE") {
      parts.emplace_back(value);
    } else if (kind == "NAMED_TYPE") {
      parts.emplace_back(Element(value["typeSignature"]));
      if (std::string_view given; value["fieldName"]["name"].get(given) == simdjson::SUCCESS) {
        parts.back().field = given;
      }
    }
  }
}

ResultColumns::ResultColumns(Array columns) {
  for (const Element column : columns) {
    const Type& type = types_.emplace_back(Element(column["typeSignature"]));
    const std::optional<sdk::DataType> own = own_type(type);
    const sdk::DataType spelled{is_nested(type) || type.name == "json" ? Kind::json : Kind::text};
    described_.push_back({{std::string(std::string_view{column["name"]}), own.value_or(spelled)},
                          std::string(std::string_view{column["type"]}),
                          own ? 0 : ASSAY_COLUMN_IS_SPELLED});
  }
}

void ResultColumns::add_row(Array row, sdk::ResultWriter& writer) const {
  if (row.size() != types_.size()) {
    throw simdjson::simdjson_error(simdjson::INDEX_OUT_OF_BOUNDS);
  }
  size_t at = 0;
  for (const Element value : row) {
    const Type& type = types_[at];
    if (value.is_null()) {
      writer.add_null();
    } else if (is_nested(type)) {
      std::string json;
      append_nested(type, value, json);
      writer.add(json);
    } else if (type.name == instant) {
      writer.add(with_offset(value, described_[at].field.name));
    } else {
      writer.add(text_of(type, value));
    }
    ++at;
  }
  writer.end_row();
}

} // namespace assay::trino
