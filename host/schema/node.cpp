#include "schema/node.hpp"

#include <algorithm>

namespace assay::schema {
namespace {

constexpr int wrong_type = -2'000'000;
constexpr int right_type = 1'000'000;

// Judges by a glance at the value's type and members, never by their contents or a masked value.
class ShallowMatcher {
public:
  int score(const Node& node, const Value& value) {
    if (!may_be(node, value)) {
      return wrong_type;
    }
    if (visits_++ > max_visits) {
      return 0;
    }
    const bool has_keys = value.kind == Kind::object && (value.flags & Value::masked) == 0;
    int total = has_keys ? members_score(node, value) : 0;
    for (const Node* part : node.all_of) {
      total = std::max(total + score(*part, value), wrong_type);
    }
    for (const Nodes* alternatives : {&node.any_of, &node.one_of}) {
      int best = alternatives->empty() ? 0 : wrong_type;
      for (const Node* alternative : *alternatives) {
        best = std::max(best, score(*alternative, value));
      }
      total += best;
    }
    return std::clamp(total, wrong_type, right_type / 2);
  }

private:
  static constexpr int max_visits = 500;

  static bool may_be(const Node& node, const Value& value) {
    const bool constant_kind =
        node.constants.empty() || !value.is_container() || (node.compared & bit(value.kind)) != 0;
    return !node.never && constant_kind &&
           ((node.types & bit(value.kind)) != 0 ||
            (value.kind == Kind::number && node.integers != Integers::none));
  }

  // A member with a fixed value, such as `"kind": "circle"`, says most about what was meant.
  static int member_score(const Node& schema, const Value& member) {
    if (schema.constants.empty() || member.flags != 0 || member.is_container()) {
      return may_be(schema, member) ? 3 : 1;
    }
    const Constants& constants = schema.constants.front();
    const int weight = constants.size() == 1 ? 100 : 5;
    return constants.include(member) ? weight : -weight;
  }

  static int members_score(const Node& node, const Value& object) {
    const bool closed = node.additional_properties != nullptr &&
                        node.additional_properties->never && node.pattern_properties.empty();
    int64_t total = -2 * static_cast<int64_t>(node.required.size());
    for (const Value& member : object) {
      const Property* property = node.properties.find(member.key());
      if (property == nullptr) {
        total -= closed ? 2 : 0;
        continue;
      }
      total += property->required_bit != 0 ? 2 : 0;
      total += property->schema != nullptr ? member_score(*property->schema->direct, member) : 3;
    }
    return static_cast<int>(std::clamp<int64_t>(total, -10'000, 10'000));
  }

  int visits_ = 0;
};

} // namespace

bool Constants::include(const Value& value) const {
  if (value.kind == Kind::string) {
    return strings.find(value.text()) != nullptr;
  }
  if (value.kind == Kind::number) {
    return !numbers.empty() && numbers.contains(Decimal(value.text()).canonical());
  }
  return std::any_of(others.begin(), others.end(),
                     [&](const auto& constant) { return equals(constant.front(), value); });
}

Nodes Node::in_place() const {
  Nodes nodes{negated, condition, then, otherwise};
  for (const Nodes* list : {&all_of, &any_of, &one_of}) {
    nodes.insert(nodes.end(), list->begin(), list->end());
  }
  for (const Dependency& dependency : dependencies) {
    nodes.push_back(dependency.schema);
  }
  std::erase(nodes, nullptr);
  return nodes;
}

Nodes Node::for_member(std::string_view key) const {
  Nodes nodes;
  if (const Property* property = properties.find(key); property && property->schema) {
    nodes.push_back(property->schema);
  }
  for (const PatternProperty& entry : pattern_properties) {
    if (entry.pattern.found_in(key)) {
      nodes.push_back(entry.schema);
    }
  }
  if (nodes.empty() && additional_properties != nullptr) {
    nodes.push_back(additional_properties);
  }
  return nodes;
}

std::vector<std::string> type_names(const Json& schema) {
  const Json& type = schema["type"];
  std::vector<std::string> names = type.is_array() ? type.strings() : std::vector{type.text()};
  if (schema["nullable"].is_true()) {
    names.emplace_back("null");
  }
  return names;
}

std::vector<Closeness> rank_alternatives(const Nodes& alternatives, const Value& value) {
  std::vector<Closeness> ranking;
  for (const Node* alternative : alternatives) {
    ranking.push_back({ranking.size(), right_type + ShallowMatcher().score(*alternative, value)});
  }
  std::stable_sort(ranking.begin(), ranking.end(),
                   [](Closeness left, Closeness right) { return left.score > right.score; });
  return ranking;
}

} // namespace assay::schema
