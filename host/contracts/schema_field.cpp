#include "contracts/schema_field.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "policy/mask.hpp"

#include <algorithm>
#include <array>

namespace assay::contracts {
namespace {

using Kind = Constraint::Kind;
using Type = Field::Type;

std::string spelled(const Json& value) { return value.is_string() ? value.text() : value.dump(); }

void read_declared(const SchemaField& field, const Json& value, std::string_view key,
                   Meaning& meaning) {
  if (field.type.is_loose()) {
    fail("`{}` needs a format that settles the order of day and month, and `any` does not", key);
  }
  if (!field.type.read_declared(value, meaning)) {
    fail("`{}` has a value that is not {}", key, field.type.description());
  }
}

Constraint choice_among(const SchemaField& field, const Json& list, std::string_view key,
                        bool is_masked) {
  constexpr size_t most_listed = 12;
  Constraint constraint{Kind::choice};
  std::vector<std::string> shown;
  if (!list.is_array()) {
    fail("`{}` must be a list", key);
  }
  for (const Json& value : list.items()) {
    Meaning meaning;
    read_declared(field, value, key, meaning);
    constraint.choices.emplace_back(field.type.key(meaning));
    shown.push_back(spelled(value));
  }
  std::ranges::sort(constraint.choices);
  constraint.demand = {"table.enum", field.name,
                       is_masked || shown.size() > most_listed
                           ? "must be one of the values that the schema lists"
                           : "must be one of: " + join(shown, ", ")};
  return constraint;
}

Constraint constraint_of(const SchemaField& field, Kind kind, const std::string& key,
                         const Json& value) {
  constexpr std::array codes{"table.minimum", "table.minimum",    "table.maximum",
                             "table.maximum", "table.min-length", "table.max-length",
                             "table.pattern"};
  constexpr std::array phrases{"be at least",
                               "be above",
                               "be at most",
                               "be below",
                               "have a length of at least",
                               "have a length of at most",
                               "match the pattern"};
  const auto index = static_cast<size_t>(kind);
  Constraint constraint{
      kind,
      {codes.at(index), field.name, fmt::format("must {} {}", phrases.at(index), spelled(value))}};
  if (kind == Kind::pattern) {
    // Alone first, as "a)|(b" would be a pattern once it is wrapped.
    const std::string place = fmt::format("the field `{}`", field.name);
    constraint.pattern.emplace(value.text(), place);
    constraint.pattern.emplace(fmt::format("^(?:{})$", value.text()), place);
  } else if (kind == Kind::min_length || kind == Kind::max_length) {
    constraint.length = value.count();
  } else if (field.type.is_numeric() || field.type.is_temporal()) {
    Meaning meaning;
    read_declared(field, value, key, meaning);
    constraint.moment = meaning.moment;
    if (field.type.is_numeric()) {
      constraint.number.emplace(meaning.text);
    }
  } else {
    fail("`{}` needs a `type` that is a number, a date or a time", key);
  }
  return constraint;
}

} // namespace

const std::vector<Field>& constraint_keys() {
  // The first eight are in the order of Constraint::Kind.
  static const std::vector<Field> keys{{.name = "minimum", .type = Type::any},
                                       {.name = "exclusiveMinimum", .type = Type::any},
                                       {.name = "maximum", .type = Type::any},
                                       {.name = "exclusiveMaximum", .type = Type::any},
                                       {.name = "minLength", .type = Type::integer, .minimum = 0},
                                       {.name = "maxLength", .type = Type::integer, .minimum = 0},
                                       {.name = "pattern"},
                                       {.name = "enum", .type = Type::any},
                                       {.name = "required", .type = Type::boolean},
                                       {.name = "unique", .type = Type::boolean}};
  return keys;
}

std::string Demand::statement() const {
  return field.empty() ? message : fmt::format("`{}` {}", field, message);
}

void Demand::allow(Bound bound) {
  const bool allows_none = !bound.is_negated && bound.limits.size() == 1 && bound.admits(0) &&
                           bound.limits.front().value == 0 && !bound.admits(1, 1);
  allowed = allows_none ? Bound() : std::move(bound);
}

void SchemaField::require() { required = {"table.required", name, "must have a value"}; }

Demand& SchemaField::add_constraint(const std::string& key, const Json& value, const Mask& mask) {
  const auto known = std::ranges::find(constraint_keys(), key, &Field::name);
  if (known == constraint_keys().end()) {
    std::vector<std::string> keys(constraint_keys().size());
    std::ranges::transform(constraint_keys(), keys.begin(), &Field::name);
    fail("the constraint `{}` is not one of {}", key, join(keys, ", "));
  }
  if (const auto fault = known->fault(value)) {
    fail("`{}` {}", key, *fault);
  }
  const auto kind = static_cast<Kind>(known - constraint_keys().begin());
  Constraint& added = constraints.emplace_back(
      kind == Kind::choice ? choice_among(*this, value, key, mask.hides(name))
                           : constraint_of(*this, kind, key, value));
  added.declared = value;
  return added.demand;
}

Demand& SchemaField::add_search(const std::string& pattern) {
  Constraint search{Kind::pattern, {"table.pattern", name, "must match the pattern " + pattern}};
  search.pattern.emplace(pattern, fmt::format("the field `{}`", name));
  search.declared = pattern;
  search.is_search = true;
  return constraints.emplace_back(std::move(search)).demand;
}

Demand& SchemaField::add_gap_count(std::vector<std::string> markers) {
  missing_values.insert(missing_values.end(), markers.begin(), markers.end());
  return gap_counts
      .emplace_back(GapCount{{"table.required", name, "must have a value"}, std::move(markers)})
      .demand;
}

std::vector<const Demand*> SchemaField::demands() const {
  std::vector<const Demand*> all;
  if (type.kind() != FieldType::Kind::any) {
    all.push_back(&of_type);
  }
  if (required) {
    all.push_back(&*required);
  }
  for (const GapCount& gaps : gap_counts) {
    all.push_back(&gaps.demand);
  }
  for (const Constraint& constraint : constraints) {
    all.push_back(&constraint.demand);
  }
  return all;
}

bool SchemaField::tests_values() const {
  const bool looks_for_markers =
      std::ranges::any_of(missing_values, [](const std::string& text) { return !text.empty(); });
  return !type.takes_any_text() || !constraints.empty() || is_in_key ||
         ((required || !gap_counts.empty()) && looks_for_markers);
}

} // namespace assay::contracts
