#include "base/field.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace assay {
namespace {

struct TypeWords {
  const char* schema;
  const char* plain;
};

TypeWords words_for(Field::Type type) {
  constexpr std::array<TypeWords, 9> words{{{"string", "a string"},
                                            {"integer", "a whole number"},
                                            {"number", "a number"},
                                            {"boolean", "true or false"},
                                            {"array", "a list of strings"},
                                            {"array", "a list"},
                                            {"object", "an object"},
                                            {"object", "a JSON Schema, which is an object"},
                                            {nullptr, "any value"}}};
  return words.at(static_cast<size_t>(type));
}

bool has_type(const Json& value, Field::Type type) {
  switch (type) {
  case Field::Type::string:
    return value.is_string();
  case Field::Type::integer:
    return value.is_integer();
  case Field::Type::number:
    return value.is_number();
  case Field::Type::boolean:
    return value.is_bool();
  case Field::Type::strings:
    return value.is_array() && std::all_of(value.items().begin(), value.items().end(),
                                           [](const Json& item) { return item.is_string(); });
  case Field::Type::array:
    return value.is_array();
  case Field::Type::object:
    return value.is_object();
  case Field::Type::schema:
    return value.is_object() || value.is_bool();
  case Field::Type::any:
    break;
  }
  return true;
}

} // namespace

Json Field::from_text(const std::string& text) const {
  if (type == Type::string || type == Type::any) {
    return text;
  }
  try {
    return Json::parse(text);
  } catch (const Error&) {
    return text;
  }
}

std::optional<std::string> Field::fault(const Json& value) const {
  if (!has_type(value, type)) {
    return fmt::format("must be {}", words_for(type).plain);
  }
  if (minimum && value.is_number() && value.real() < static_cast<double>(*minimum)) {
    return fmt::format("must be at least {}", *minimum);
  }
  if (maximum && value.is_number() && value.real() > static_cast<double>(*maximum)) {
    return fmt::format("must be at most {}", *maximum);
  }
  const std::string& text = value.text();
  if (maximum && value.is_string() &&
      std::count_if(text.begin(), text.end(), std::not_fn(is_continuation)) > *maximum) {
    return fmt::format("must be at most {} characters long", *maximum);
  }
  for (const std::string& given : value.is_array() ? value.strings() : std::vector{text}) {
    if (!choices.empty() && !contains(choices, given)) {
      return fmt::format("must be one of: {}{}", join(choices, ", "), did_you_mean(given, choices));
    }
  }
  return std::nullopt;
}

Json Field::json_schema() const {
  Json schema = Json::object();
  if (const char* schema_type = words_for(type).schema) {
    schema.set("type", schema_type);
  } else {
    // Some clients send an argument that has no type as a string.
    schema.set("type", Json::array({"object", "array", "string", "number", "boolean", "null"}));
  }
  if (type == Type::strings || type == Type::array) {
    schema.set("items", Json::object({{"type", type == Type::strings ? "string" : "object"}}));
  }
  if (!description.empty()) {
    schema.set("description", description);
  }
  if (!choices.empty()) {
    (type == Type::strings ? schema.slot("items") : schema).set("enum", choices);
  }
  if (minimum) {
    schema.set("minimum", *minimum);
  }
  if (maximum) {
    schema.set(type == Type::string ? "maxLength" : "maximum", *maximum);
  }
  if (!fallback.is_null()) {
    schema.set("default", fallback);
  }
  return schema;
}

} // namespace assay
