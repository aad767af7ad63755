#include "schema/compiler.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "schema/effect.hpp"
#include "schema/uri.hpp"

#include <cmath>
#include <set>

namespace assay::schema {
namespace {

constexpr size_t max_nodes = 200'000;

constexpr size_t max_divisor_digits = 100;

// The outermost schema for each dynamic anchor.
using Scope = std::map<std::string, const Place*>;

struct Keyword {
  std::string_view name;
  Draft since;
};
// The keywords that assert something and are newer than draft 4.
constexpr Keyword later_keywords[] = {
    {"const", Draft::v6},
    {"contains", Draft::v6},
    {"propertyNames", Draft::v6},
    {"if", Draft::v7},
    {"dependentRequired", Draft::v2019},
    {"dependentSchemas", Draft::v2019},
    {"maxContains", Draft::v2019},
    {"minContains", Draft::v2019},
    {"unevaluatedItems", Draft::v2019},
    {"unevaluatedProperties", Draft::v2019},
    {"$dynamicRef", Draft::v2020},
    {"prefixItems", Draft::v2020},
};

class Compiler {
public:
  Compiler(Registry& registry, bool formats, std::vector<std::string>& warnings)
      : registry_(registry), formats_(formats), warnings_(warnings) {}

  std::deque<Node> run(const Place& root) {
    scope_ = &*scopes_.emplace().first;
    node_at(root);
    for (; !pending_.empty(); pending_.pop_front()) {
      std::tie(node_, place_, scope_) = std::move(pending_.front());
      compile();
    }
    return std::move(nodes_);
  }

private:
  const Json& schema() const { return *place_.json; }
  const Dialect& dialect() const { return place_.resource->dialect; }

  void warn(std::string warning) { add_warning(warnings_, std::move(warning)); }

  // The keyword's value, if the schema has it and its draft knows it.
  const Json* find(std::string_view keyword) {
    const Json* value = schema().find(keyword);
    if (value == nullptr) {
      return nullptr;
    }
    for (const Keyword& later : later_keywords) {
      if (later.name == keyword && dialect().draft < later.since) {
        warn(fmt::format("{}/{} has no effect in {}; it needs a $schema of {} or later",
                         place_.name, keyword, draft_name(dialect().draft),
                         draft_name(later.since)));
        return nullptr;
      }
    }
    return value;
  }

  const Node* node_at(const Place& place) {
    const Scope* scope = scope_;
    if (!place.resource->dynamic_anchors.empty()) {
      Scope wider = *scope;
      for (const auto& [name, anchor] : place.resource->dynamic_anchors) {
        wider.emplace(name, &anchor);
      }
      scope = &*scopes_.insert(std::move(wider)).first;
    }
    Node*& node = known_[{place.json, scope}];
    if (node == nullptr) {
      if (nodes_.size() == max_nodes) {
        fail("the schema has more than {} subschemas", with_commas(max_nodes));
      }
      node = &nodes_.emplace_back();
      pending_.emplace_back(node, place, scope);
    }
    return node;
  }

  const Node* subschema(const Json& json, std::string_view keyword, std::string_view key) {
    return node_at(registry_.below(place_, json, pointer_step(keyword) + pointer_step(key)));
  }

  const Node* subschema(std::string_view keyword) {
    const Json* json = find(keyword);
    return json != nullptr ? node_at(registry_.below(place_, *json, pointer_step(keyword)))
                           : nullptr;
  }

  void add_subschemas(Nodes& nodes, std::string_view keyword) {
    const Json* list = find(keyword);
    for (size_t at = 0; list != nullptr && at < list->items().size(); ++at) {
      nodes.push_back(subschema(list->items()[at], keyword, std::to_string(at)));
    }
  }

  // Sets `count` if the keyword is there.
  bool read_count(std::string_view keyword, uint64_t& count) {
    const Json* value = find(keyword);
    if (value == nullptr || !value->is_number()) {
      return false;
    }
    const double nearest = nearest_double(value->text());
    count = nearest < 0x1p63 ? static_cast<uint64_t>(std::max(nearest, 0.0)) : UINT64_MAX;
    return true;
  }

  void read_range(std::string_view noun, CountRange& range, Kind kind) {
    const bool least = read_count("min" + std::string(noun), range.least);
    tests(kind, read_count("max" + std::string(noun), range.most) || least);
  }

  void tests(Kind kind, bool present) { node_->tested |= present ? bit(kind) : 0; }

  void compile() {
    node_->source = &schema();
    node_->place = place_.name;
    if (!schema().is_object()) {
      node_->never = !schema().is_true();
      node_->types = node_->never ? 0 : all_kinds;
      return;
    }
    if (registry_.masked_key_in(place_, schema()["default"]) == nullptr) {
      node_->fallback = find("default");
    }
    for (std::string& warning : idle_keywords(schema(), place_.name)) {
      warn(std::move(warning));
    }
    references();
    if (dialect().draft <= Draft::v7 && !node_->all_of.empty()) {
      warn_of_siblings();
    } else {
      if (dialect().validation) {
        type();
        constants();
        numbers();
        sizes();
        required();
      }
      format();
      if (dialect().applicators) {
        properties();
        items();
        combinators();
      }
      dependencies();
      if (dialect().unevaluated) {
        node_->unevaluated_items = subschema("unevaluatedItems");
        node_->unevaluated_properties = subschema("unevaluatedProperties");
      }
    }
    node_->combines = !node_->in_place().empty() || node_->unevaluated_items != nullptr ||
                      node_->unevaluated_properties != nullptr;
  }

  void references() {
    if (schema()["$ref"].is_string()) {
      node_->all_of.push_back(node_at(registry_.resolve(place_, "$ref")));
    }
    const char* keyword = dialect().draft == Draft::v2019 ? "$recursiveRef" : "$dynamicRef";
    if (const Json* reference = find(keyword)) {
      const Place target = registry_.resolve(place_, keyword);
      const std::string anchor = fragment_of(reference->text());
      const auto outermost = scope_->find(anchor);
      const bool dynamic =
          target.resource->dynamic_anchors.contains(anchor) && outermost != scope_->end();
      node_->all_of.push_back(node_at(dynamic ? *outermost->second : target));
    }
  }

  void warn_of_siblings() {
    for (const char* keyword :
         {"additionalProperties", "allOf", "anyOf", "const", "enum", "format", "items", "maxItems",
          "maxLength", "maximum", "minItems", "minLength", "minimum", "not", "oneOf", "pattern",
          "properties", "required"}) {
      if (schema().has(keyword)) {
        warn(fmt::format("{}/{} has no effect beside $ref in {}; move the $ref into an allOf",
                         place_.name, keyword, draft_name(dialect().draft)));
      }
    }
  }

  void type() {
    if (!schema().has("type")) {
      return;
    }
    const auto names = type_names(schema());
    node_->types = 0;
    for (const Kind kind :
         {Kind::null, Kind::boolean, Kind::number, Kind::string, Kind::array, Kind::object}) {
      node_->types |= contains(names, kind_name(kind)) ? bit(kind) : 0;
    }
    if (contains(names, "integer") && !contains(names, "number")) {
      node_->integers = dialect().draft == Draft::v4 ? Integers::by_spelling : Integers::by_value;
    }
  }

  void add_constant(const Json& value) {
    Constants& constants = node_->constants.back();
    if (value.is_string()) {
      constants.strings[value.text()] = true;
    } else if (value.is_number()) {
      constants.numbers.insert(Decimal(value.text()).canonical());
    } else if (const std::string* key = registry_.masked_key_in(place_, value)) {
      refuse("{}/{} holds `{}`, which is masked as personal data", place_.name, constants.keyword,
             *key);
    } else {
      constants.others.push_back(flatten(value));
      node_->compared |= bit(value.type()) & container_kinds;
    }
  }

  void constants() {
    if (const Json* constant = find("const")) {
      node_->constants.push_back({"const"});
      add_constant(*constant);
    }
    if (const Json* choices = find("enum")) {
      node_->constants.push_back({"enum"});
      for (const Json& choice : choices->items()) {
        add_constant(choice);
      }
    }
  }

  void bounds(std::string_view keyword, std::string_view exclusive_keyword, bool upper) {
    const Json& exclusive = schema()[exclusive_keyword];
    if (const Json& limit = schema()[keyword]; limit.is_number()) {
      node_->bounds.push_back({keyword, Threshold(limit.text()), upper, exclusive.is_true()});
    }
    if (exclusive.is_number()) {
      node_->bounds.push_back({exclusive_keyword, Threshold(exclusive.text()), upper, true});
    }
  }

  void numbers() {
    bounds("maximum", "exclusiveMaximum", true);
    bounds("minimum", "exclusiveMinimum", false);
    if (const Json& divisor = schema()["multipleOf"]; divisor.is_number()) {
      const size_t digits = node_->multiple_of.emplace(divisor.text()).digit_count();
      if (digits == 0 || digits > max_divisor_digits) {
        fail("{}/multipleOf must have 1 to {} significant digits", place_.name, max_divisor_digits);
      }
    }
    tests(Kind::number, !node_->bounds.empty() || node_->multiple_of);
  }

  void sizes() {
    read_range("Length", node_->length, Kind::string);
    read_range("Items", node_->item_count, Kind::array);
    read_range("Properties", node_->property_count, Kind::object);
    if (const Json* pattern = find("pattern")) {
      node_->pattern.emplace(pattern->text(), place_.name + "/pattern");
    }
    node_->unique_items = schema()["uniqueItems"].is_true();
    tests(Kind::string, node_->pattern.has_value());
    tests(Kind::array, node_->unique_items);
  }

  void format() {
    const Json* name = find("format");
    if (name == nullptr || !(formats_ || dialect().asserts_formats)) {
      return;
    }
    node_->format = find_format(name->text());
    if (node_->format != nullptr) {
      tests(node_->format->for_numbers ? Kind::number : Kind::string, true);
    } else {
      warn(fmt::format("{}/format is not checked: there is no format \"{}\"", place_.name,
                       name->text()));
    }
  }

  void required() {
    for (const Json& name : schema()["required"].items()) {
      Property& property = node_->properties[name.text()];
      if (node_->required.size() < 64 && property.required_bit == 0) {
        property.required_bit = uint64_t{1} << node_->required.size();
        node_->required_bits |= property.required_bit;
      }
      node_->required.push_back(name.text());
      tests(Kind::object, true);
    }
  }

  void properties() {
    for (const auto& [key, value] : schema()["properties"].members()) {
      node_->properties[key].schema = subschema(value, "properties", key);
    }
    for (const auto& [key, value] : schema()["patternProperties"].members()) {
      node_->pattern_properties.push_back(
          {Pattern(key, place_.name + "/patternProperties" + pointer_step(key)),
           subschema(value, "patternProperties", key)});
    }
    node_->additional_properties = subschema("additionalProperties");
    node_->property_names = subschema("propertyNames");
    tests(Kind::object, node_->properties.size() > 0 || node_->tests_every_member());
  }

  void items() {
    const bool tuple = schema()["items"].is_array();
    add_subschemas(node_->prefix_items, tuple ? "items" : "prefixItems");
    node_->items_keyword = tuple ? "additionalItems" : "items";
    node_->items = subschema(node_->items_keyword);
    node_->contains = subschema("contains");
    node_->contains_count.least = 1;
    node_->contains_evaluates = dialect().draft >= Draft::v2020;
    if (dialect().validation) {
      read_count("minContains", node_->contains_count.least);
      read_count("maxContains", node_->contains_count.most);
    }
    tests(Kind::array,
          !node_->prefix_items.empty() || node_->items != nullptr || node_->contains != nullptr);
  }

  void combinators() {
    add_subschemas(node_->all_of, "allOf");
    add_subschemas(node_->any_of, "anyOf");
    add_subschemas(node_->one_of, "oneOf");
    node_->negated = subschema("not");
    node_->condition = subschema("if");
    if (node_->condition != nullptr) {
      node_->then = subschema("then");
      node_->otherwise = subschema("else");
    }
  }

  void dependencies() {
    for (const char* keyword : {"dependencies", "dependentRequired", "dependentSchemas"}) {
      if (find(keyword) == nullptr) {
        continue;
      }
      for (const auto& [key, value] : schema()[keyword].members()) {
        if (value.is_array() && dialect().validation) {
          node_->dependencies.push_back({keyword, key, &value, nullptr});
          tests(Kind::object, true);
        } else if (!value.is_array() && dialect().applicators) {
          node_->dependencies.push_back({keyword, key, nullptr, subschema(value, keyword, key)});
        }
      }
    }
  }

  Registry& registry_;
  bool formats_;
  std::vector<std::string>& warnings_;
  std::deque<Node> nodes_;
  std::set<Scope> scopes_;
  std::map<std::pair<const Json*, const Scope*>, Node*> known_;
  std::deque<std::tuple<Node*, Place, const Scope*>> pending_;

  // What is being compiled.
  Node* node_ = nullptr;
  Place place_;
  const Scope* scope_ = nullptr;
};

} // namespace

std::deque<Node> compile_nodes(Registry& registry, const Place& root, bool formats,
                               std::vector<std::string>& warnings) {
  return Compiler(registry, formats, warnings).run(root);
}

} // namespace assay::schema
