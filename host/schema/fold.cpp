#include "schema/fold.hpp"

#include "schema/assertions.hpp"

#include <algorithm>
#include <set>

namespace assay::schema {
namespace {

// `schemas`, and all that they may apply to the same value.
Nodes with_in_place(Nodes schemas) {
  std::set<const Node*> seen{nullptr};
  Nodes all;
  for (size_t at = 0; at < schemas.size(); ++at) {
    if (const Node* node = schemas[at]; seen.insert(node).second) {
      all.push_back(node);
      const Nodes more = node->in_place();
      schemas.insert(schemas.end(), more.begin(), more.end());
    }
  }
  return all;
}

Nodes for_child(const Nodes& schemas, const Value& parent, const Value& child) {
  Nodes found;
  for (const Node* node : schemas) {
    const bool object = parent.kind == Kind::object;
    const Nodes own = object ? node->for_member(child.key()) : node->prefix_items;
    found.insert(found.end(), own.begin(), own.end());
    if (object) {
      found.push_back(node->unevaluated_properties);
    } else {
      found.insert(found.end(), {node->items, node->contains, node->unevaluated_items});
    }
  }
  return found;
}

bool has(const Nodes& nodes, const Node* node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

std::optional<FoldPlan> plan_for_members(const Nodes& schemas, const Value& object) {
  FoldPlan plan{.of_members = true};
  const uint64_t count = distinct_key_count(object);
  for (const Node* node : schemas) {
    // A count is settled only if the members that stay are enough already.
    if (node->unevaluated_properties != nullptr || node->property_count.most != UINT64_MAX ||
        node->property_count.least > count) {
      return std::nullopt;
    }
    if (node->tests_every_member()) {
      plan.item_schemas.push_back(node);
    }
    node->properties.for_each_name([&](std::string_view name) { plan.named[name] = true; });
    for (const Dependency& dependency : node->dependencies) {
      plan.named[dependency.property] = true;
      for (size_t at = 0; dependency.names != nullptr && at < dependency.names->items().size();
           ++at) {
        plan.named[dependency.names->items()[at].text()] = true;
      }
    }
  }
  return plan;
}

std::optional<FoldPlan> plan_for_items(const Nodes& schemas) {
  FoldPlan plan;
  bool marks_items = false;
  bool needs_marks = false;
  for (const Node* node : schemas) {
    plan.head = std::max<uint64_t>(plan.head, node->prefix_items.size());
    plan.unique = node->unique_items ? node : plan.unique;
    marks_items = marks_items || (node->contains != nullptr && node->contains_evaluates);
    needs_marks = needs_marks || node->unevaluated_items != nullptr;
    for (const Node* item : {node->items, node->unevaluated_items}) {
      if (item != nullptr && !has(plan.item_schemas, item->direct)) {
        plan.item_schemas.push_back(item->direct);
      }
    }
  }
  for (const Node* node : schemas) {
    if (node->contains != nullptr && !has(plan.item_schemas, node->contains->direct)) {
      plan.item_schemas.push_back(node->contains->direct);
      plan.counted_only.push_back(node->contains->direct);
    }
  }
  return marks_items && needs_marks ? std::nullopt : std::optional(plan);
}

} // namespace

std::optional<FoldPlan> plan_fold(const Nodes& schemas,
                                  const std::vector<const Value*>& containers) {
  Nodes applied = with_in_place(schemas);
  for (size_t at = 0;; ++at) {
    const Value& container = *containers[at];
    const bool last = at + 1 == containers.size();
    for (const Node* node : applied) {
      if ((node->compared & bit(container.kind)) != 0 ||
          (!last && container.kind == Kind::array && node->unique_items)) {
        return std::nullopt;
      }
    }
    if (last) {
      return container.kind == Kind::object ? plan_for_members(applied, container)
                                            : plan_for_items(applied);
    }
    applied = with_in_place(for_child(applied, container, *containers[at + 1]));
  }
}

Fold::Fold(const FoldPlan& plan) {
  for (const Node* schema : plan.item_schemas) {
    tallies.push_back({schema, !has(plan.counted_only, schema)});
  }
}

const Fold::Tally& Fold::tally(const Node& schema) const {
  return *std::find_if(tallies.begin(), tallies.end(),
                       [&](const Tally& tally) { return tally.schema == schema.direct; });
}

void Fold::append(Fold later, size_t limit) {
  for (size_t at = 0; at < tallies.size(); ++at) {
    Account& account = tallies[at].account;
    tallies[at].failures += later.tallies[at].failures;
    account.total += later.tallies[at].account.total;
    for (Violation& violation : later.tallies[at].account.kept) {
      if (account.kept.size() < limit) {
        account.kept.emplace_back(std::move(violation)).item += count;
      }
    }
  }
  first_offset = count == 0 ? later.first_offset : first_offset;
  count += later.count;
  fingerprints.insert(fingerprints.end(), later.fingerprints.begin(), later.fingerprints.end());
}

} // namespace assay::schema
