// The types that typed batches can have, and their Arrow formats.
#pragma once

#include <assay/arrow.h>

#include <charconv>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace assay::sdk {

struct DataType {
  enum class Kind : uint8_t {
    boolean,
    integer,
    unsigned_integer,
    real,
    decimal,
    date,      // days since 1970
    time,      // since midnight
    timestamp, // since 1970
    duration,
    text,
    json,
    binary,
  };

  bool operator==(const DataType&) const = default;

  Kind kind = Kind::text;
  uint8_t width = 0;     // of a value, in bytes; 0 if it varies. A boolean counts as 1
  uint8_t scale = 0;     // digits after the point, of a decimal or of seconds (0, 3, 6 or 9)
  uint8_t precision = 0; // of a decimal
  bool is_utc = false;   // of a timestamp
};

struct Field {
  std::string name;
  DataType type;
};

namespace detail {

constexpr std::string_view time_units = "smun";
constexpr std::string_view extension_key = "ARROW:extension:name";
constexpr std::string_view json_extension = "arrow.json";

// Arrow's metadata is a count, then that many keys and values, each after its size.
inline std::string_view extension_name(const char* metadata) {
  const auto number = [&] {
    int32_t value = 0;
    std::memcpy(&value, metadata, sizeof value);
    metadata += sizeof value;
    return value < 0 ? 0 : static_cast<size_t>(value);
  };
  const auto next = [&] {
    const size_t size = number();
    metadata += size;
    return std::string_view(metadata - size, size);
  };
  for (size_t left = metadata == nullptr ? 0 : number(); left > 0; --left) {
    const std::string_view key = next();
    if (const std::string_view value = next(); key == extension_key) {
      return value;
    }
  }
  return {};
}

// From "P,S" or "P,S,BITS".
inline std::optional<DataType> decimal_type(std::string_view rest) {
  const auto number = [&](unsigned value) {
    rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), value).ptr - rest.data());
    rest.remove_prefix(rest.starts_with(',') ? 1 : 0);
    return value;
  };
  const unsigned precision = number(0);
  const unsigned scale = number(0);
  const unsigned bits = number(128);
  if (!rest.empty() || precision == 0 || precision > 38 || scale > precision ||
      (bits != 32 && bits != 64 && bits != 128)) {
    return std::nullopt;
  }
  return DataType{DataType::Kind::decimal, static_cast<uint8_t>(bits / 8),
                  static_cast<uint8_t>(scale), static_cast<uint8_t>(precision)};
}

} // namespace detail

inline std::string arrow_format(const DataType& type) {
  using enum DataType::Kind;
  const auto by_width = [&](std::string_view letters) { return std::string{letters[type.width]}; };
  const auto with_unit = [&](const char* start) {
    return std::string(start) + detail::time_units[type.scale / 3];
  };
  switch (type.kind) {
  case boolean:
    return "b";
  case integer:
    return by_width("?cs?i???l");
  case unsigned_integer:
    return by_width("?CS?I???L");
  case real:
    return by_width("????f???g");
  case decimal:
    return "d:" + std::to_string(type.precision) + "," + std::to_string(type.scale) + "," +
           std::to_string(type.width * 8);
  case date:
    return "tdD";
  case time:
    return with_unit("tt");
  case timestamp:
    return with_unit("ts") + (type.is_utc ? ":UTC" : ":");
  case duration:
    return with_unit("tD");
  case binary:
    return "z";
  default:
    return "u";
  }
}

// Null if the type needs none.
inline const char* arrow_metadata(const DataType& type) {
  static const std::string of_json = [] {
    std::string bytes;
    const auto add = [&](size_t number, std::string_view then) {
      const auto narrow = static_cast<int32_t>(number);
      bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow).append(then);
    };
    add(1, "");
    add(detail::extension_key.size(), detail::extension_key);
    add(detail::json_extension.size(), detail::json_extension);
    return bytes;
  }();
  return type.kind == DataType::Kind::json ? of_json.data() : nullptr;
}

// The type of a column's values, whether or not it has a dictionary. Nothing if it is none of ours.
inline std::optional<DataType> data_type_of(const ArrowSchema& column) {
  using enum DataType::Kind;
  const ArrowSchema& values = column.dictionary != nullptr ? *column.dictionary : column;
  const std::string_view format = values.format != nullptr ? values.format : "";
  if (format.starts_with("d:")) {
    return detail::decimal_type(format.substr(2));
  }
  if (format == "u") {
    const bool is_json = detail::extension_name(column.metadata) == detail::json_extension ||
                         detail::extension_name(values.metadata) == detail::json_extension;
    return DataType{is_json ? json : text};
  }
  if (const size_t unit = format.size() > 2 ? detail::time_units.find(format[2]) : format.npos;
      unit != format.npos) {
    const auto scale = static_cast<uint8_t>(unit * 3);
    if (format.starts_with("ts") && format.substr(3, 1) == ":") {
      return DataType{timestamp, 8, scale, 0, format.size() > 4};
    }
    const DataType type = format[1] == 't'
                              ? DataType{time, scale > 3 ? uint8_t{8} : uint8_t{4}, scale}
                              : DataType{duration, 8, scale};
    return arrow_format(type) == format ? std::optional(type) : std::nullopt;
  }
  for (const DataType type : {DataType{integer, 4},
                              {integer, 8},
                              {real, 8},
                              {date, 4},
                              {boolean, 1},
                              {binary},
                              {real, 4},
                              {integer, 1},
                              {integer, 2},
                              {unsigned_integer, 1},
                              {unsigned_integer, 2},
                              {unsigned_integer, 4},
                              {unsigned_integer, 8}}) {
    if (arrow_format(type) == format) {
      return type;
    }
  }
  return std::nullopt;
}

} // namespace assay::sdk
