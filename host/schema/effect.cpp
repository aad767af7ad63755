#include "schema/effect.hpp"

#include "base/text.hpp"
#include "schema/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace assay::schema {
namespace {

// Whether one letter is added, lost or replaced, or two have changed places; or only case differs.
bool is_slip(std::string_view written, std::string_view meant) {
  if (written.size() > meant.size() + 1 || meant.size() > written.size() + 1) {
    return false;
  }
  std::string left = ascii_lower(written);
  std::string right = ascii_lower(meant);
  for (int end = 0; end < 2; ++end) {
    while (!left.empty() && !right.empty() && left.back() == right.back()) {
      left.pop_back();
      right.pop_back();
    }
    std::ranges::reverse(left);
    std::ranges::reverse(right);
  }
  return (left.size() <= 1 && right.size() <= 1) ||
         (left.size() == 2 && right == std::string{left[1], left[0]});
}

// Whether the node has a keyword that can fail without the help of another schema.
bool asserts(const Node& node) {
  const auto limits = [](const CountRange& range) {
    return range.least > 0 || range.most != UINT64_MAX;
  };
  return node.never || node.types != all_kinds || node.unique_items || !node.constants.empty() ||
         !node.bounds.empty() || node.multiple_of || node.format != nullptr || node.pattern ||
         !node.required.empty() || !node.dependencies.empty() || node.contains != nullptr ||
         node.negated != nullptr || node.one_of.size() > 1 || limits(node.length) ||
         limits(node.property_count) || limits(node.item_count);
}

Nodes applied_by(const Node& node) {
  Nodes nodes = node.in_place();
  nodes.insert(nodes.end(), node.prefix_items.begin(), node.prefix_items.end());
  nodes.insert(nodes.end(), {node.items, node.unevaluated_items, node.additional_properties,
                             node.property_names, node.unevaluated_properties});
  node.properties.for_each_name(
      [&](std::string_view name) { nodes.push_back(node.properties.find(name)->schema); });
  for (const PatternProperty& entry : node.pattern_properties) {
    nodes.push_back(entry.schema);
  }
  return nodes;
}

// The first node that `test` picks, among the root and those that `next` leads to; else null.
const Node* find_from(const Node& root, Nodes (*next)(const Node&),
                      const std::function<bool(const Node&)>& test) {
  std::set<const Node*> seen{nullptr};
  for (Nodes waiting{&root}; !waiting.empty();) {
    const Node* node = waiting.back();
    waiting.pop_back();
    if (!seen.insert(node).second) {
      continue;
    }
    if (test(*node)) {
      return node;
    }
    const Nodes more = next(*node);
    waiting.insert(waiting.end(), more.rbegin(), more.rend());
  }
  return nullptr;
}

// The containers that the root has keywords for, if these kinds escape them and no `type` offers
// that choice. One record that escapes is enough, whereas YAML often has an empty document.
uint8_t missed_containers(const Node& root, uint8_t kinds, bool are_records) {
  uint8_t tested = 0;
  uint8_t named = 0;
  find_from(
      root, [](const Node& node) { return node.in_place(); },
      [&](const Node& node) {
        tested |= node.constants.empty() ? node.tested : all_kinds;
        named |= node.types == all_kinds ? 0 : node.types;
        return false;
      });
  const bool escapes = are_records ? (kinds & ~tested) != 0 : (kinds & tested) == 0;
  return escapes && (tested & named) == 0 ? tested & container_kinds : 0;
}

bool tests_text_as_number(const Node& node) {
  return (!node.bounds.empty() || node.multiple_of) && (node.types & bit(Kind::string)) != 0;
}

// By a key that only such documents have at the top. Null if none is there.
const char* foreign_kind_of(const Json& document) {
  static constexpr std::pair<std::string_view, const char*> signs[] = {
      {"dataContractSpecification", "a Data Contract Specification file"},
      {"checks for ", "a Soda check file"},
      {"dataset", "a Soda contract"},
      {"tableSchema", "CSVW metadata"},
      {"@context", "CSVW metadata"},
      {"expectation", "a Great Expectations suite"},
      {"openapi", "an OpenAPI description"}};
  for (const auto& [start, kind] : signs) {
    for (const Json::Member& member : document.members()) {
      if (member.key.starts_with(start)) {
        return kind;
      }
    }
  }
  return nullptr;
}

} // namespace

std::vector<std::string> misspelled_keys(const Json& object, const std::vector<std::string>& known,
                                         std::string_view place) {
  std::vector<std::string> warnings;
  for (const auto& [key, value] : object.members()) {
    // Such a mark sets a key apart on purpose.
    if (key.find_first_of("$@_#-") == 0 || contains(known, key)) {
      continue;
    }
    const auto meant = std::ranges::find_if(
        known, [&written = key](const std::string& name) { return is_slip(written, name); });
    if (meant != known.end() && !object.has(*meant)) {
      warnings.push_back(fmt::format("{}{} has no effect; did you mean `{}`?", place, key, *meant));
    }
  }
  return warnings;
}

std::vector<std::string> idle_keywords(const Json& schema, const std::string& place) {
  // The shortest are left out, as many words are near them.
  static const std::vector<std::string> keywords = split(
      "type properties required items additionalItems additionalProperties allOf anyOf const "
      "contains dependencies dependentRequired dependentSchemas enum exclusiveMaximum "
      "exclusiveMinimum format maxContains maxItems maxLength maxProperties maximum minContains "
      "minItems minLength minProperties minimum multipleOf oneOf pattern patternProperties "
      "prefixItems propertyNames unevaluatedItems unevaluatedProperties uniqueItems",
      ' ');
  std::vector<std::string> warnings = misspelled_keys(schema, keywords, place + '/');
  const bool has_branch = schema.has("then") || schema.has("else");
  if (schema.has("if") && !has_branch) {
    warnings.push_back(place + "/if has no effect without `then` or `else`");
  } else if (has_branch && !schema.has("if")) {
    warnings.push_back(fmt::format("{}/{} has no effect without `if`", place,
                                   schema.has("then") ? "then" : "else"));
  }
  return warnings;
}

std::optional<std::string> why_it_tests_nothing(const Schema& schema) {
  if (find_from(schema.root(), applied_by, asserts) != nullptr) {
    return std::nullopt;
  }
  if (const char* kind = foreign_kind_of(*schema.root().source)) {
    return fmt::format("it looks like {}, which Assay cannot apply; write its tests as a Table "
                       "Schema or as `sql` rules",
                       kind);
  }
  return "as a JSON Schema it tests nothing, so every file would pass; " +
         (!schema.warnings().empty() && schema.warnings().front().starts_with('#')
              ? schema.warnings().front()
              : "give it keywords such as `type` or `required`, or `fields` for a Table Schema");
}

void report_idle_schema(const Node& root, uint8_t kinds, const Json& details, Findings& findings) {
  const auto add = [&](std::string message, const char* help) {
    findings.add({.severity = Severity::unchecked,
                  .code = "schema.no-effect",
                  .message = std::move(message),
                  .help = help});
  };
  const bool has_records = details["records"].is_true();
  const uint8_t missed = missed_containers(root, kinds, has_records);
  if (missed == bit(Kind::array) && has_records) {
    add("the schema's keywords are for an array, and a record is none",
        "the schema applies to each record; move what `items` holds to the top");
  } else if (missed == bit(Kind::array)) {
    add("the schema's keywords are for an array, and the document is none",
        "put them under the `properties` that lead to the array");
  } else if (missed != 0) {
    add(fmt::format("the schema's keywords are for an object, and {}",
                    has_records ? "a record is none" : "the document is none"),
        (kinds & bit(Kind::array)) != 0
            ? "to test each item of an array, put them under `items`"
            : R"(add "type": "object" to the schema, to have such a value reported)");
  }
  if (const Node* node = details["untyped"].is_true()
                             ? find_from(root, applied_by, tests_text_as_number)
                             : nullptr) {
    add(fmt::format("{} has keywords for numbers, and to a JSON Schema every value of this format "
                    "is a string",
                    node->place),
        has_records ? "use a Table Schema, which reads numbers from text"
                    : "use a schema in the format's own language, or a `pattern`");
  }
}

} // namespace assay::schema
