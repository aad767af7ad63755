#include "schema/advice.hpp"

#include "base/text.hpp"
#include "schema/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

namespace assay::schema {
namespace {

constexpr size_t longest_quote = 200;
// How far before a summary the errors of its alternatives are looked for.
constexpr size_t longest_lookback = 1000;

// `{name}` stands for that member of `params`. The first entry whose members are all there is used.
struct Advice {
  std::string_view keywords;
  std::string_view explanation; // follows "The value at /a"
  std::string_view suggestion;
};

constexpr Advice advice[] = {
    {"type", "is not of the type that the schema asks for, {type}", "give it the type {type}"},
    {"required", "lacks the required property \"{missingProperty}\"",
     "add the property \"{missingProperty}\""},
    {"additionalProperties", "has the property \"{additionalProperty}\", which is not allowed",
     "remove \"{additionalProperty}\", or correct its spelling"},
    {"unevaluatedProperties", "has the property \"{unevaluatedProperty}\", which is not allowed",
     "remove \"{unevaluatedProperty}\", or correct its spelling"},
    {"propertyNames", "has a property whose name, \"{propertyName}\", is not allowed",
     "rename or remove \"{propertyName}\""},
    {"dependencies dependentRequired",
     "has the property \"{property}\", which makes \"{missingProperty}\" required",
     "add \"{missingProperty}\", or remove \"{property}\""},
    {"enum", "is none of the allowed values", "use one of: {allowedValues}"},
    {"const", "is not the one allowed value", "use the value {allowedValue}"},
    {"minimum exclusiveMinimum", "is too small: it must be {comparison} {limit}",
     "use a number {comparison} {limit}"},
    {"maximum exclusiveMaximum", "is too large: it must be {comparison} {limit}",
     "use a number {comparison} {limit}"},
    {"multipleOf", "is not a multiple of {multipleOf}", "use a multiple of {multipleOf}"},
    {"minLength", "is too short", "use a text with a length of at least {limit}"},
    {"maxLength", "is too long", "use a text with a length of at most {limit}"},
    {"pattern", "does not match the pattern {pattern}", "use a text that matches {pattern}"},
    {"format", "is not a valid {format}", "write it in the {format} format, as in {example}"},
    {"format", "is not a valid {format}", "write it in the {format} format"},
    {"minItems", "has too few items", "add items until there are at least {limit}"},
    {"maxItems items additionalItems unevaluatedItems", "has too many items",
     "remove items until there are at most {limit}"},
    {"minProperties", "has too few properties", "add properties until there are at least {limit}"},
    {"maxProperties", "has too many properties",
     "remove properties until there are at most {limit}"},
    {"uniqueItems", "has the same item at the indexes {j} and {i}", "remove one of the two items"},
    {"contains", "has too few or too many items that match the `contains` schema",
     "make {minContains} to {maxContains} items match it"},
    {"contains", "has too few items that match the `contains` schema",
     "make at least {minContains} of the items match it"},
    {"if", "breaks the `{failingKeyword}` schema, which its `if` condition selects",
     "correct the other errors at this place, or what the condition tests"},
    {"oneOf", "matches more than one alternative of oneOf: those at the indexes {passingSchemas}",
     "change it so that only one alternative matches"},
    {"oneOf anyOf", "matches none of the alternatives", "change it to match one of them"},
    {"allOf", "breaks at least one of the schemas in allOf",
     "correct the other errors at this place"},
    {"not", "matches a schema that it must not match", "change it so that `not` no longer matches"},
    {"false", "is not allowed at all", "remove it"},
};

std::string shortened(const std::string& text) {
  return text.size() > longest_quote ? fmt::format("{}…", cut_to_bytes(text, longest_quote)) : text;
}

std::string spelled(std::string_view name, const Json& value) {
  const bool as_json = name.starts_with("allowed");
  if (!value.is_array() || name == "allowedValue") {
    return shortened(value.is_string() && !as_json ? value.text() : value.dump());
  }
  std::vector<std::string> parts;
  for (const Json& item : value.items()) {
    parts.push_back(item.is_string() && !as_json ? item.text() : item.dump());
  }
  return shortened(join(parts, name == "type" ? " or " : ", "));
}

// Nothing if `params` lacks a member.
std::optional<std::string> filled(std::string_view text, const Json& params) {
  std::string result;
  for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::string_view name = text.substr(open + 1, text.find('}') - open - 1);
    const Json* value = params.find(name);
    if (value == nullptr || (value->is_null() && name != "allowedValue")) {
      return std::nullopt;
    }
    result.append(text.substr(0, open)).append(spelled(name, *value));
    text.remove_prefix(open + name.size() + 2);
  }
  return result.append(text);
}

struct Words {
  std::string explanation;
  std::string suggestion;
};

Words words_for(const Json& error) {
  const std::string& name = error["keyword"].text();
  const std::string keyword = name == "false schema" ? "false" : name;
  Json params = error["params"].is_object() ? error["params"] : Json::object();
  if (const Format* format = find_format(params["format"].text())) {
    params.set("example", format->example);
  }
  for (const Advice& entry : advice) {
    if (!contains(split(entry.keywords, ' '), keyword)) {
      continue;
    }
    const auto explanation = filled(entry.explanation, params);
    const auto suggestion = filled(entry.suggestion, params);
    if (explanation && suggestion) {
      return {*explanation, *suggestion};
    }
  }
  const std::string& message = error["message"].text();
  return {fmt::format("breaks the schema{}{}", message.empty() ? "" : ": it ", shortened(message)),
          "compare it with what the schema asks for at this place"};
}

std::string path_of(const Json& error) {
  const std::string& path = error[error.has("path") ? "path" : "instancePath"].text();
  return path.empty() ? "/" : path;
}

std::string subject_of(const Json& error) {
  return path_of(error) == "/" ? "the top-level value" : "the value at " + path_of(error);
}

std::string sentence(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text + '.';
}

// The first error of the alternative that came closest to the summary at `index`, with its
// `branch`. Another validator's list does not say which that is: it is taken to be the one with the
// fewest errors, of those that admit the value's type.
Json closest_to(const Json::Array& errors, size_t index) {
  const Json& summary = errors[index];
  const std::string& keyword = summary["keyword"].text();
  if (summary["closest"].is_object() || (keyword != "anyOf" && keyword != "oneOf") ||
      summary["params"]["passingSchemas"].is_array()) {
    return summary["closest"];
  }
  const std::string prefix = summary["schemaPath"].text() + '/';
  std::map<std::string, std::vector<const Json*>> branches;
  for (size_t at = index; at-- > index - std::min(index, longest_lookback);) {
    const std::string& place = errors[at]["schemaPath"].text();
    if (place == summary["schemaPath"].text()) {
      break;
    }
    if (place.starts_with(prefix)) {
      branches[split(place.substr(prefix.size()), '/').front()].push_back(&errors[at]);
    }
  }
  std::erase_if(branches, [&](const auto& branch) {
    return std::ranges::any_of(branch.second, [&](const Json* error) {
      return (*error)["keyword"].text() == "type" && path_of(*error) == path_of(summary);
    });
  });
  const auto best = std::ranges::min_element(
      branches, {}, [](const auto& branch) { return branch.second.size(); });
  if (best == branches.end()) {
    return {};
  }
  Json closest = *best->second.back();
  closest.set("branch", best->first);
  return closest;
}

} // namespace

std::string suggestion_for(const Json& error) { return words_for(error).suggestion; }

Json explain_errors(const Json::Array& errors) {
  Json explanations = Json::array();
  for (size_t index = 0; index < errors.size(); ++index) {
    const Json& error = errors[index];
    Words words = words_for(error);
    std::string explanation = sentence(subject_of(error) + ' ' + words.explanation);
    if (const Json closest = closest_to(errors, index); closest.is_object()) {
      const Words cause = words_for(closest);
      explanation = fmt::format("The closest alternative is {}/{}, where {} {}. {}",
                                error["keyword"].text(), closest["branch"].text(),
                                subject_of(closest), cause.explanation, explanation);
      words.suggestion = fmt::format("at {}, {}", path_of(closest), cause.suggestion);
    }
    explanations.push(Json::object({{"path", path_of(error)},
                                    {"error", error["message"].text()},
                                    {"explanation", explanation},
                                    {"suggestion", sentence(words.suggestion)}}));
  }
  return explanations;
}

} // namespace assay::schema
