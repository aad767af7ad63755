#include "contracts/odcs_types.hpp"

#include "base/text.hpp"

namespace assay::contracts {
namespace {

// For a pattern of Java's DateTimeFormatter. Nothing if strptime has no match for some part.
std::optional<std::string> strptime_format(std::string_view pattern) {
  static const std::map<std::string, const char*, std::less<>> directives{
      {"yyyy", "%Y"}, {"uuuu", "%Y"}, {"YYYY", "%Y"}, {"yy", "%y"}, {"MMMM", "%B"}, {"MMM", "%b"},
      {"MM", "%m"},   {"M", "%m"},    {"dd", "%d"},   {"d", "%d"},  {"DDD", "%j"},  {"HH", "%H"},
      {"H", "%H"},    {"hh", "%I"},   {"h", "%I"},    {"mm", "%M"}, {"ss", "%S"},   {"a", "%p"},
      {"EEE", "%a"},  {"EEEE", "%A"}, {"T", "T"}};
  std::string format;
  bool is_quoted = false;
  for (size_t begin = 0, end = 0; begin < pattern.size(); begin = end) {
    const char letter = pattern[begin];
    end = begin + 1;
    if (letter == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isalpha(static_cast<unsigned char>(letter)) == 0) {
      format.append(letter == '%' ? 2 : 1, letter);
    } else {
      end = std::min(pattern.find_first_not_of(letter, begin), pattern.size());
      if (const auto known = directives.find(pattern.substr(begin, end - begin));
          known != directives.end()) {
        format += known->second;
      } else if (std::string_view("SZXx").find(letter) != std::string_view::npos) {
        format += letter == 'S' ? "%f" : "%z";
      } else {
        return std::nullopt;
      }
    }
  }
  return format;
}

std::string field_type(const Json& property) {
  const std::string& type = property["logicalType"].text();
  const std::vector<std::string> known =
      split("string date timestamp time number integer object array boolean", ' ');
  if (!property["logicalType"].is_null() && !contains(known, type)) {
    at(property["logicalType"],
       [&] { fail("the logicalType `{}` is not one of {}", type, join(known, ", ")); });
  }
  // Before version 3.1, `date` stood for all three.
  const std::string physical = ascii_lower(property["physicalType"].text());
  const bool has_clock =
      physical.find("time") != std::string::npos ||
      property["logicalTypeOptions"]["format"].text().find_first_of("Hh") != std::string::npos;
  if (type == "date" && has_clock) {
    return physical == "time" || physical.starts_with("time(") ? "time" : "datetime";
  }
  return type.empty() ? "any" : type == "timestamp" ? "datetime" : type;
}

// Whether the descriptor now says all that `format` does.
bool set_format(Json& descriptor, const std::string& format) {
  const std::string type = descriptor["type"].text();
  if (contains({"date", "time", "datetime"}, type)) {
    const auto translated = strptime_format(format);
    descriptor.set(translated ? "format" : "type", translated.value_or("any"));
    return translated.has_value();
  }
  if (type == "string" && contains({"email", "uri", "uuid", "byte"}, format)) {
    descriptor.set("format", format == "byte" ? "binary" : format);
    return true;
  }
  static const std::map<std::string, std::pair<const char*, const char*>> ranges{
      {"i8", {"-128", "127"}},
      {"i16", {"-32768", "32767"}},
      {"i32", {"-2147483648", "2147483647"}},
      {"i64", {"-9223372036854775808", "9223372036854775807"}},
      {"u8", {"0", "255"}},
      {"u16", {"0", "65535"}},
      {"u32", {"0", "4294967295"}},
      {"u64", {"0", "18446744073709551615"}}};
  if (const auto range = ranges.find(format); type == "integer" && range != ranges.end()) {
    descriptor.set("constraints", Json::object({{"minimum", Json::number(range->second.first)},
                                                {"maximum", Json::number(range->second.second)}}));
    return true;
  }
  return contains({"f32", "f64", "password", "binary"}, format);
}

// The Table Schema constraint for an option, or nothing.
std::string constraint_key(const std::string& option, const Json& options) {
  // Version 3.0 says `exclusiveMinimum: true` beside `minimum`.
  if (option == "minimum" || option == "maximum") {
    const char* exclusive = option == "minimum" ? "exclusiveMinimum" : "exclusiveMaximum";
    return options[exclusive].is_true() ? exclusive : option;
  }
  if (option == "exclusiveMinimum" || option == "exclusiveMaximum") {
    return option;
  }
  if (contains({"minLength", "minItems", "minProperties"}, option)) {
    return "minLength";
  }
  return contains({"maxLength", "maxItems", "maxProperties"}, option) ? "maxLength" : "";
}

} // namespace

SchemaField& add_odcs_field(Translation& source, TableContract& table, const Json& property,
                            const std::string& name) {
  const Json& options = property["logicalTypeOptions"];
  const Mask& mask = source.context.mask();
  const auto not_applied = [&](const Json& part, std::string_view key) {
    source.not_applied(table, part, fmt::format("`{}` of `{}`", key, name),
                       "Assay has no such check");
  };
  Json descriptor = Json::object({{"name", name}, {"type", field_type(property)}});
  const bool has_format =
      !options.has("format") || set_format(descriptor, options["format"].text());
  const bool has_lost_type = !has_format && descriptor["type"].text() == "any";
  SchemaField& field = table.schema.add_field(descriptor, mask);
  for (const Json::Member& option : options.members()) {
    const std::string key = constraint_key(option.key, options);
    const bool is_met =
        (option.key == "format" && has_format) || option.value == Json(false) ||
        (!key.empty() && option.value.is_bool()) ||
        (option.key == "timezone" && descriptor["format"].text().ends_with("%z")) ||
        (option.key == "defaultTimezone" &&
         (option.value.text().ends_with("UTC") || descriptor["format"].text().ends_with("%z")));
    at(option.value, [&] {
      if (is_met) {
        return;
      }
      if (option.key == "pattern") {
        field.add_search(option.value.text());
      } else if (!key.empty() && !has_lost_type) {
        field.add_constraint(key, option.value, mask);
      } else {
        not_applied(option.value, option.key);
      }
    });
  }
  for (const char* nested : {"properties", "items"}) {
    if (property.has(nested)) {
      not_applied(property[nested], nested);
    }
  }
  return field;
}

} // namespace assay::contracts
