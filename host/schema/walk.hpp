// One walk, made twice: quick, and with a ledger. Its functions return whether to go on, which for
// the quick walk is the verdict.
#pragma once

#include "schema/assertions.hpp"
#include "schema/violation_log.hpp"
#include "schema/walk_state.hpp"

namespace assay::schema {

// Records a violation and goes on, or ends the quick walk, which never builds the detail.
#define VIOLATED(...) (explains && (ledger_->add(node, value, __VA_ARGS__), true))

template <bool explains> class Walk {
public:
  Walk(Effort& effort, ViolationLog* ledger) : effort_(effort), ledger_(ledger) {}

  [[gnu::always_inline]] bool check(const Node& schema, const Value& value, Seen* seen) {
    const Node& node = *schema.direct;
    if (value.flags != 0) [[unlikely]] {
      guard_masked(node, value);
    }
    if (!node.admits_type_of(value) && !VIOLATED(node.never ? "false schema" : "type")) {
      return false;
    }
    for (const Constants& constants : node.constants) {
      if (!constants.include(value) && !VIOLATED(constants.keyword)) {
        return false;
      }
    }
    if (node.combines || value.is_container()) {
      return descend(node, value, seen);
    }
    return (node.tested & bit(value.kind)) == 0 ||
           (value.kind == Kind::string ? string(node, value) : number(node, value));
  }

  [[gnu::noinline]] bool apply(const Node& schema, const Value& value, Seen* seen) {
    return check(schema, value, seen);
  }

  // The keywords that apply to a member whatever its name. `matched` says, before and after,
  // whether some schema has taken it.
  [[gnu::noinline]] bool unnamed_rules(const Node& node, const Value& value, const Value& member,
                                       bool& matched) {
    if (node.property_names != nullptr && !member_name(node, value, member)) {
      return false;
    }
    for (const PatternProperty& entry : node.pattern_properties) {
      if (entry.pattern.found_in(member.key(), effort_.backtracking)) {
        matched = true;
        if (!check_child(*entry.schema, value, member, 0)) {
          return false;
        }
      }
    }
    const Node* additional = matched ? nullptr : node.additional_properties;
    matched = matched || additional != nullptr;
    return additional == nullptr ||
           other_member(node, value, *additional, "additionalProperties", member);
  }

private:
  bool folded(const Value& container, const Node& schema) {
    const Fold::Tally& tally = container.fold->tally(schema);
    return tally.failures == 0 || (explains && (ledger_->add(container, tally), true));
  }

  // Takes over what the schema evaluated only if it passes.
  bool passes(const Node& schema, const Value& value, Seen* seen) {
    Seen own;
    const bool passed = Walk<false>(effort_, nullptr).apply(schema, value, seen ? &own : nullptr);
    if (passed && seen != nullptr) {
      seen->merge(own);
    }
    return passed;
  }

  [[gnu::always_inline]] bool check_child(const Node& schema, const Value& parent,
                                          const Value& child, uint64_t index) {
    if constexpr (explains) {
      ledger_->enter(parent, child, index);
      apply(schema, child, nullptr);
      ledger_->leave();
      return true;
    }
    return check(schema, child, nullptr);
  }

  bool descend(const Node& node, const Value& value, Seen* seen) {
    if (++effort_.depth > max_depth || --effort_.steps_left == 0) {
      give_up(node, effort_);
    }
    const bool going_on = node.combines ? combined(node, value, seen) : own(node, value, seen);
    --effort_.depth;
    return going_on;
  }

  bool own(const Node& node, const Value& value, Seen* seen) {
    if ((node.tested & bit(value.kind)) == 0) {
      return true;
    }
    if (value.is_container()) {
      return value.kind == Kind::object ? object(node, value, seen) : array(node, value, seen);
    }
    return value.kind == Kind::string ? string(node, value) : number(node, value);
  }

  bool format(const Node& node, const Value& value) {
    return node.format == nullptr || node.format->for_numbers != (value.kind == Kind::number) ||
           node.format->accepts(value.text()) || VIOLATED("format");
  }

  bool number(const Node& node, const Value& value) {
    const double nearest = nearest_double(value.text());
    for (const NumberBound& bound : node.bounds) {
      const auto order = bound.limit.place(value.text(), nearest);
      const bool within = (bound.upper ? order < 0 : order > 0) || (order == 0 && !bound.exclusive);
      if (!within && !VIOLATED(bound.keyword)) {
        return false;
      }
    }
    return (!node.multiple_of || Decimal(value.text()).is_multiple_of(*node.multiple_of) ||
            VIOLATED("multipleOf")) &&
           format(node, value);
  }

  bool string(const Node& node, const Value& value) {
    // A character takes one to four bytes.
    if (value.size > node.length.most || (value.size + uint64_t{3}) / 4 < node.length.least) {
      const uint64_t length = character_count(value.text());
      if ((length > node.length.most && !VIOLATED("maxLength")) ||
          (length < node.length.least && !VIOLATED("minLength"))) {
        return false;
      }
    }
    return (!node.pattern || node.pattern->found_in(value.text(), effort_.backtracking) ||
            VIOLATED("pattern")) &&
           format(node, value);
  }

  // `schema` applies to the items from `first` on that `skipped` lacks.
  bool other_items(const Node& node, const Value& value, const Node& schema,
                   std::string_view keyword, size_t first, const Seen* skipped) {
    const bool too_many = schema.never && (first > 0 || skipped != nullptr);
    uint64_t index = 0;
    for (const Value& item : value) {
      if (index >= first && (skipped == nullptr || !skipped->has(index))) {
        if (too_many) {
          return VIOLATED(keyword, {.numbers = {index}, .at = &item});
        }
        if (!check_child(schema, value, item, index)) {
          return false;
        }
      }
      ++index;
    }
    if (value.fold == nullptr || value.fold->tally(schema).failures == 0) {
      return true;
    }
    if (too_many) {
      Value item{};
      item.offset = value.fold->first_offset;
      return VIOLATED(keyword, {.numbers = {index}, .at = &item});
    }
    return folded(value, schema);
  }

  bool contains(const Node& node, const Value& value, Seen* seen) {
    const Fold* fold = value.fold;
    uint64_t matches = fold != nullptr ? fold->count - fold->tally(*node.contains).failures : 0;
    size_t index = 0;
    for (const Value& item : value) {
      if (passes(*node.contains, item, nullptr)) {
        ++matches;
        if (seen != nullptr && node.contains_evaluates) {
          seen->mark(index);
        }
      }
      ++index;
    }
    return node.contains_count.holds(matches) || VIOLATED("contains");
  }

  [[gnu::noinline]] bool array(const Node& node, const Value& value, Seen* seen) {
    const uint64_t count = item_count(value);
    if ((count > node.item_count.most && !VIOLATED("maxItems")) ||
        (count < node.item_count.least && !VIOLATED("minItems"))) {
      return false;
    }
    const size_t prefix = std::min<size_t>(node.prefix_items.size(), value.size);
    auto item = value.begin();
    for (size_t index = 0; index < prefix; ++index, ++item) {
      if (!check_child(*node.prefix_items[index], value, *item, index)) {
        return false;
      }
      if (seen != nullptr) {
        seen->mark(index);
      }
    }
    if (node.items != nullptr && seen != nullptr) {
      seen->all = true;
    }
    return (node.items == nullptr ||
            other_items(node, value, *node.items, node.items_keyword, prefix, nullptr)) &&
           (node.contains == nullptr || contains(node, value, seen)) &&
           (!node.unique_items || unique(node, value));
  }

  [[gnu::noinline]] bool unique(const Node& node, const Value& value) {
    const std::vector<uint64_t> pair = equal_items(value);
    return pair.empty() || VIOLATED("uniqueItems", {.numbers = pair});
  }

  [[gnu::noinline]] bool other_member(const Node& node, const Value& value, const Node& schema,
                                      std::string_view keyword, const Value& member) {
    return schema.never ? VIOLATED(keyword, {.name = member.key(), .at_key = &member})
                        : check_child(schema, value, member, 0);
  }

  [[gnu::noinline]] bool member_name(const Node& node, const Value& value, const Value& member) {
    Value name{};
    name.kind = Kind::string;
    name.text_data = member.key_data;
    name.size = member.key_size;
    name.extent = 1;
    name.offset = member.offset - member.key_distance;
    if (passes(*node.property_names, name, nullptr)) {
      return true;
    }
    if (explains && !ledger_->closest_only()) {
      apply(*node.property_names, name, nullptr);
    }
    return VIOLATED("propertyNames", {.name = member.key(), .at_key = &member});
  }

  [[gnu::noinline]] bool presence(const Node& node, const Value& value) {
    if (value.size > node.property_count.most || node.property_count.least > 0) {
      const uint64_t count = distinct_key_count(value);
      if ((count > node.property_count.most && !VIOLATED("maxProperties")) ||
          (count < node.property_count.least && !VIOLATED("minProperties"))) {
        return false;
      }
    }
    for (size_t at = explains ? 0 : 64; at < node.required.size(); ++at) {
      if (!has_member(value, node.required[at]) &&
          !VIOLATED("required", {.name = node.required[at]})) {
        return false;
      }
    }
    for (const Dependency& dependency : node.dependencies) {
      if (dependency.names == nullptr || !has_member(value, dependency.property)) {
        continue;
      }
      for (const Json& name : dependency.names->items()) {
        if (!has_member(value, name.text()) &&
            !VIOLATED(dependency.keyword, {.name = name.text(), .trigger = dependency.property})) {
          return false;
        }
      }
    }
    return true;
  }

  [[gnu::noinline]] bool object(const Node& node, const Value& value, Seen* seen) {
    if (!presence(node, value)) {
      return false;
    }
    uint64_t required_bits = 0;
    size_t index = 0;
    for (const Value& member : value) {
      bool matched = false;
      if (const Property* property = node.properties.find(member.key())) {
        required_bits |= property->required_bit;
        matched = property->schema != nullptr;
        if (matched && !check_child(*property->schema, value, member, 0)) {
          return false;
        }
      }
      const bool needs_more =
          !matched || !node.pattern_properties.empty() || node.property_names != nullptr;
      if (needs_more && !unnamed_rules(node, value, member, matched)) {
        return false;
      }
      if (seen != nullptr && matched) {
        seen->mark(index);
      }
      ++index;
    }
    return (explains || required_bits == node.required_bits) &&
           (value.fold == nullptr || !node.tests_every_member() || folded(value, node));
  }

  [[gnu::noinline]] bool alternatives(const Node& node, const Value& value, Seen* seen,
                                      const Nodes& options, bool only_one) {
    uint64_t matches = 0;
    uint64_t first = 0;
    for (uint64_t index = 0; index < options.size(); ++index) {
      if (!passes(*options[index], value, seen)) {
        continue;
      }
      if (matches++ > 0 && only_one) {
        return VIOLATED("oneOf", {.numbers = {first, index}});
      }
      first = index;
      if (!only_one && seen == nullptr) {
        break;
      }
    }
    if (explains && matches == 0) {
      ledger_->add_unmatched(node, value, only_one ? "oneOf" : "anyOf", options,
                             [&](const Node& option) { apply(option, value, seen); });
    }
    return explains || matches > 0;
  }

  [[gnu::noinline]] bool conditional(const Node& node, const Value& value, Seen* seen) {
    const bool met = passes(*node.condition, value, seen);
    const Node* branch = met ? node.then : node.otherwise;
    if (branch == nullptr || passes(*branch, value, seen)) {
      return true;
    }
    return explains && apply(*branch, value, seen) &&
           (ledger_->closest_only() || VIOLATED("if", {.name = met ? "then" : "else"}));
  }

  [[gnu::noinline]] bool unevaluated(const Node& node, const Value& value, const Node& schema,
                                     const Seen& seen) {
    if (value.kind == Kind::array) {
      return seen.all || other_items(node, value, schema, "unevaluatedItems", 0, &seen);
    }
    size_t index = 0;
    for (const Value& member : value) {
      if (!seen.has(index++) &&
          !other_member(node, value, schema, "unevaluatedProperties", member)) {
        return false;
      }
    }
    return true;
  }

  bool in_place(const Node& node, const Value& value, Seen* seen) {
    for (const Node* part : node.all_of) {
      if (!apply(*part, value, seen)) {
        return false;
      }
    }
    for (const Dependency& dependency : node.dependencies) {
      if (dependency.schema != nullptr && value.kind == Kind::object &&
          has_member(value, dependency.property) && !apply(*dependency.schema, value, seen)) {
        return false;
      }
    }
    return (node.negated == nullptr || !passes(*node.negated, value, nullptr) || VIOLATED("not")) &&
           (node.any_of.empty() || alternatives(node, value, seen, node.any_of, false)) &&
           (node.one_of.empty() || alternatives(node, value, seen, node.one_of, true)) &&
           (node.condition == nullptr || conditional(node, value, seen));
  }

  [[gnu::noinline]] bool combined(const Node& node, const Value& value, Seen* seen) {
    const Node* rest = value.kind == Kind::array    ? node.unevaluated_items
                       : value.kind == Kind::object ? node.unevaluated_properties
                                                    : nullptr;
    if (rest == nullptr) {
      return own(node, value, seen) && in_place(node, value, seen);
    }
    if (seen != nullptr) {
      seen->all = true;
    }
    Seen within;
    return own(node, value, &within) && in_place(node, value, &within) &&
           unevaluated(node, value, *rest, within);
  }

  Effort& effort_;
  ViolationLog* ledger_;
};

#undef VIOLATED

} // namespace assay::schema
