#include "schema/violation.hpp"

#include "base/text.hpp"
#include "schema/node.hpp"

#include <fmt/core.h>

namespace assay::schema {
namespace {

struct Wording {
  std::string message;
  Json params = Json::object();
};

Wording size_wording(std::string_view keyword, const Json& limit) {
  const char* noun = keyword.ends_with("Length")       ? "characters"
                     : keyword.ends_with("Properties") ? "properties"
                                                       : "items";
  return {fmt::format("must NOT have {} than {} {}", keyword.starts_with("min") ? "fewer" : "more",
                      limit.text(), noun),
          Json::object({{"limit", limit}})};
}

Wording bound_wording(const NumberBound& bound, const Json& limit) {
  const std::string comparison =
      std::string(bound.upper ? "<" : ">") + (bound.exclusive ? "" : "=");
  return {fmt::format("must be {} {}", comparison, limit.text()),
          Json::object({{"comparison", comparison}, {"limit", limit}})};
}

Wording contains_wording(const CountRange& range) {
  const bool capped = range.most != UINT64_MAX;
  Wording wording{fmt::format("must contain at least {}{} valid item(s)", range.least,
                              capped ? fmt::format(" and no more than {}", range.most) : ""),
                  Json::object({{"minContains", range.least}})};
  if (capped) {
    wording.params.set("maxContains", range.most);
  }
  return wording;
}

Wording dependency_wording(const Violation& violation, const Json& names) {
  const std::string listed = join(names.strings(), ", ");
  return {fmt::format("must have {} {} when property {} is present",
                      names.items().size() == 1 ? "property" : "properties", listed,
                      violation.trigger),
          Json::object({{"property", violation.trigger},
                        {"missingProperty", violation.name},
                        {"depsCount", names.items().size()},
                        {"deps", listed}})};
}

Wording with_param(std::string message, std::string_view name, Json value) {
  Wording wording{std::move(message)};
  wording.params.set(name, std::move(value));
  return wording;
}

Wording wording_of(const Violation& violation) {
  const std::string_view keyword = violation.keyword;
  const Json& value = (*violation.node->source)[keyword];
  const std::string& name = violation.name;
  const auto& numbers = violation.numbers;
  for (const NumberBound& bound : violation.node->bounds) {
    if (bound.keyword == keyword) {
      return bound_wording(bound, value);
    }
  }
  if (keyword.starts_with("min") || keyword.starts_with("max")) {
    return size_wording(keyword, value);
  }
  if (keyword == "items" || keyword == "additionalItems" || keyword == "unevaluatedItems") {
    return size_wording(keyword, numbers.front());
  }
  if (keyword == "type") {
    return with_param("must be " + (value.is_array() ? join(value.strings(), ",") : value.text()),
                      keyword, value);
  }
  if (keyword == "pattern" || keyword == "format") {
    return with_param(fmt::format("must match {} \"{}\"", keyword, value.text()), keyword, value);
  }
  if (keyword == "multipleOf") {
    return with_param("must be multiple of " + value.text(), keyword, value);
  }
  if (keyword == "enum") {
    return with_param("must be equal to one of the allowed values", "allowedValues", value);
  }
  if (keyword == "const") {
    return with_param("must be equal to constant", "allowedValue", value);
  }
  if (keyword == "required") {
    return with_param(fmt::format("must have required property '{}'", name), "missingProperty",
                      name);
  }
  if (keyword == "additionalProperties") {
    return with_param("must NOT have additional properties", "additionalProperty", name);
  }
  if (keyword == "unevaluatedProperties") {
    return with_param("must NOT have unevaluated properties", "unevaluatedProperty", name);
  }
  if (keyword == "propertyNames") {
    return with_param("property name must be valid", "propertyName", name);
  }
  if (keyword.starts_with("depend")) {
    return dependency_wording(violation, value[violation.trigger]);
  }
  if (keyword == "uniqueItems") {
    return {fmt::format("must NOT have duplicate items (items ## {} and {} are identical)",
                        numbers.front(), numbers.back()),
            Json::object({{"i", numbers.back()}, {"j", numbers.front()}})};
  }
  if (keyword == "contains") {
    return contains_wording(violation.node->contains_count);
  }
  if (keyword == "if") {
    return with_param(fmt::format("must match \"{}\" schema", name), "failingKeyword", name);
  }
  if (keyword == "oneOf") {
    return with_param("must match exactly one schema in oneOf", "passingSchemas",
                      numbers.empty() ? Json() : Json(Json::Array(numbers.begin(), numbers.end())));
  }
  if (keyword == "anyOf") {
    return {"must match a schema in anyOf"};
  }
  return {keyword == "not" ? "must NOT be valid" : "boolean schema is false"};
}

} // namespace

std::string Violation::schema_path() const { return fmt::format("{}/{}", node->place, keyword); }
Json Violation::params() const { return wording_of(*this).params; }
std::string Violation::message() const { return wording_of(*this).message; }

Json Violation::to_json() const {
  const auto shown = [](const std::string& pointer) { return pointer.empty() ? "/" : pointer; };
  Wording wording = wording_of(*this);
  Json error;
  error.set("path", shown(path));
  error.set("keyword", keyword);
  error.set("message", std::move(wording.message));
  error.set("params", std::move(wording.params));
  error.set("schemaPath", schema_path());
  if (closest) {
    Json& cause = error.set("closest", closest->to_json());
    cause.set("path", shown(path + closest->path));
    cause.set("branch", closest_index);
  }
  return error;
}

} // namespace assay::schema
