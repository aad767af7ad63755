#include "json_schema/mender.hpp"

#include <algorithm>
#include <utility>

namespace assay::json_schema {
namespace {

// What lies deeper is left as it is.
constexpr size_t max_depth = 200;
constexpr size_t max_added_depth = 4;
constexpr size_t max_rounds = 16;

// Effort is counted in bytes checked.
constexpr uint64_t effort_per_check = 200;
constexpr uint64_t base_effort = uint64_t{1} << 28U;
constexpr uint64_t effort_per_byte = 2000;

struct Candidate {
  Item item;
  std::pair<size_t, size_t> cost; // removals, then changes
};

// The cheapest. Among equals, a scalar takes the first, as with a list of types; a container takes
// none unless they agree.
Candidate* cheapest(std::vector<Candidate>& candidates, bool is_container) {
  const auto best = std::ranges::min_element(candidates, {}, &Candidate::cost);
  std::string left;
  std::string right;
  for (const Candidate& other : candidates) {
    if (is_container && other.cost == best->cost &&
        other.item.text(left) != best->item.text(right)) {
      return nullptr;
    }
  }
  return candidates.empty() ? nullptr : &*best;
}

} // namespace

Mender::Mender(const sdk::Call& call, const sdk::SchemaService& service)
    : call_(call), service_(service),
      effort_left_(base_effort + effort_per_byte * call.bytes().size()) {}

std::string_view Mender::spend(const Item& item, std::string& scratch) {
  const std::string_view text = item.text(scratch);
  if (text.size() + effort_per_check > effort_left_) {
    throw std::runtime_error("the schema has too many alternatives within each other to try them "
                             "all; mend the faults that validation lists by hand");
  }
  effort_left_ -= text.size() + effort_per_check;
  call_.heartbeat();
  return text;
}

uint64_t Mender::count_faults(const Schemas& schemas, const Item& item) {
  std::string scratch;
  uint64_t count = 0;
  for (const sdk::Subschema schema : schemas) {
    count +=
        service_.count_faults(schema, item.source.empty() ? "" : item.key, spend(item, scratch));
  }
  return count;
}

bool Mender::admits_type(const Schemas& schemas, const Item& item) {
  const Item shell{.source = item.is_object() ? "{}" : item.is_array() ? "[]" : item.own_text()};
  std::string scratch;
  for (const sdk::Subschema schema : schemas) {
    for (const auto& fault : service_.faults(schema, {}, spend(shell, scratch))) {
      if (fault.keyword == "type" || fault.keyword == "false schema") {
        return false;
      }
    }
  }
  return true;
}

std::vector<std::string> Mender::texts(const Schemas& schemas, uint32_t topic,
                                       std::string_view key) const {
  std::vector<std::string> found;
  for (const sdk::Subschema schema : schemas) {
    for (auto& answer : service_.look_up(schema, topic, key)) {
      found.push_back(std::move(answer.text));
    }
  }
  return found;
}

Mender::Schemas Mender::linked(const Schemas& schemas, uint32_t topic, std::string_view key,
                               uint64_t index) const {
  Schemas found;
  for (const sdk::Subschema schema : schemas) {
    for (const auto& answer : service_.look_up(schema, topic, key, index)) {
      found.push_back(answer.schema);
    }
  }
  return found;
}

Mender::Schemas Mender::for_child(const Schemas& schemas, const Item& parent, size_t index) const {
  return linked(schemas, parent.is_object() ? ASSAY_SCHEMA_MEMBER : ASSAY_SCHEMA_ITEM,
                parent.children[index].key, index);
}

// Adds `more` and all that they always apply. Returns whether any was new.
bool Mender::extend(Schemas& schemas, Schemas more) const {
  const size_t before = schemas.size();
  for (size_t at = 0; at < more.size(); ++at) {
    if (std::ranges::find(schemas, more[at]) == schemas.end()) {
      schemas.push_back(more[at]);
      std::ranges::copy(linked({more[at]}, ASSAY_SCHEMA_ALL_OF), std::back_inserter(more));
    }
  }
  return schemas.size() > before;
}

// What `if` and dependent schemas apply to the item as it now stands.
Mender::Schemas Mender::brought_in(sdk::Subschema schema, Item& item) {
  Schemas found;
  if (const Schemas condition = linked({schema}, ASSAY_SCHEMA_IF); !condition.empty()) {
    found = linked({schema}, passes(condition, item) ? ASSAY_SCHEMA_THEN : ASSAY_SCHEMA_ELSE);
  }
  for (const auto& [name, dependent] : service_.look_up(schema, ASSAY_SCHEMA_DEPENDENT)) {
    if (const Item* member = item.is_object() ? item.member(name) : nullptr;
        member != nullptr && !member->removed) {
      found.push_back(dependent);
    }
  }
  return found;
}

void Mender::mend(Item& item, const Schemas& given) {
  if (depth_ == max_depth || item.fate == Item::Fate::defaulted || passes(given, item)) {
    return;
  }
  ++depth_;
  Schemas schemas;
  extend(schemas, given);
  mend_directly(item, schemas);
  if (!passes(given, item)) {
    Item branched = item;
    mend_by_branches(branched, schemas);
    remove_unevaluated(branched, given);
    if (branched.removal_count() == item.removal_count() || passes(given, branched)) {
      item = std::move(branched);
    } else {
      // A branch that still fails may be the wrong one, so nothing is dropped for its sake.
      const bool could_remove = std::exchange(may_remove_, false);
      mend_by_branches(item, schemas);
      may_remove_ = could_remove;
    }
  }
  --depth_;
}

void Mender::mend_directly(Item& item, const Schemas& schemas) {
  if (!admits_type(schemas, item)) {
    coerce(item, schemas);
    return;
  }
  if (!item.is_container()) {
    return;
  }
  item.open(call_);
  for (size_t index = 0; index < item.children.size(); ++index) {
    Item& child = item.children[index];
    if (item.is_object() && !texts(schemas, ASSAY_SCHEMA_BARS, child.key).empty()) {
      child.removed = child.removed || may_remove_;
    } else if (!child.removed) {
      mend(child, for_child(schemas, item, index));
    }
  }
  for (const std::string& name : texts(schemas, ASSAY_SCHEMA_REQUIRED)) {
    if (item.is_object() && item.member(name) == nullptr && !add_default(item, schemas, name)) {
      add_container(item, schemas, name);
    }
  }
}

void Mender::coerce(Item& item, const Schemas& schemas) {
  std::optional<Item> best;
  for (const std::string& type : texts(schemas, ASSAY_SCHEMA_TYPES)) {
    std::optional<Item> candidate = coerced(item, type);
    if (!candidate || !admits_type(schemas, *candidate)) {
      continue;
    }
    mend_directly(*candidate, schemas);
    if (passes(schemas, *candidate)) {
      best = std::move(candidate);
      break;
    }
    // A quoted number that is out of range is still better told as such.
    if (!best && !candidate->guessed && item.source.starts_with('"')) {
      best = std::move(candidate);
    }
  }
  if (best) {
    item = std::move(*best);
  }
}

void Mender::mend_by_branches(Item& item, Schemas schemas) {
  for (size_t at = 0; at < schemas.size(); ++at) {
    Schemas more = brought_in(schemas[at], item);
    for (const uint32_t topic : {ASSAY_SCHEMA_ANY_OF, ASSAY_SCHEMA_ONE_OF}) {
      std::ranges::copy(mend_by_alternatives(item, schemas, linked({schemas[at]}, topic)),
                        std::back_inserter(more));
    }
    if (extend(schemas, more)) {
      mend_directly(item, schemas);
    }
  }
}

// If no alternative can be met, returns the only one for this type of container, if there is one.
Mender::Schemas Mender::mend_by_alternatives(Item& item, const Schemas& schemas,
                                             const Schemas& alternatives) {
  Schemas fitting;
  std::vector<std::pair<uint64_t, sdk::Subschema>> distances;
  for (const sdk::Subschema alternative : alternatives) {
    const uint64_t faults = count_faults({alternative}, item);
    if (faults == 0) {
      return {};
    }
    if (admits_type({alternative}, item)) {
      fitting.push_back(alternative);
      distances.emplace_back(faults, alternative);
    }
  }
  std::ranges::sort(distances);
  const bool has_closest =
      distances.size() == 1 || (!distances.empty() && distances[0].first < distances[1].first);

  std::vector<Candidate> candidates;
  for (const sdk::Subschema alternative : alternatives) {
    Item trial = item;
    const bool could_remove = may_remove_;
    may_remove_ = could_remove && has_closest && distances[0].second == alternative;
    mend(trial, {alternative});
    may_remove_ = could_remove;
    // Anything can be made a string or an array, which would only hide the fault.
    const bool evades = !fitting.empty() && trial.fate != item.fate &&
                        (trial.is_array() || trial.own_text().starts_with('"'));
    if (!evades && passes({alternative}, trial) &&
        count_faults(schemas, trial) < count_faults(schemas, item)) {
      const std::pair cost(trial.removal_count(), trial.change_count());
      candidates.push_back({std::move(trial), cost});
    }
  }
  if (Candidate* best = cheapest(candidates, item.is_container())) {
    item = std::move(best->item);
    return {};
  }
  return fitting.size() == 1 && item.is_container() ? fitting : Schemas{};
}

void Mender::remove_unevaluated(Item& item, const Schemas& given) {
  std::string scratch;
  for (size_t at = 0; at < given.size() && may_remove_ && item.is_object(); ++at) {
    for (const auto& fault : service_.faults(given[at], {}, spend(item, scratch))) {
      if (fault.pointer.empty() && fault.keyword == "unevaluatedProperties") {
        for (Item& child : item.children) {
          child.removed = child.removed || child.key == fault.name;
        }
      }
    }
  }
}

bool Mender::add_default(Item& object, const Schemas& schemas, const std::string& name) {
  const Schemas given = linked(schemas, ASSAY_SCHEMA_MEMBER, name);
  Schemas applied;
  extend(applied, given);
  for (const std::string& text : texts(applied, ASSAY_SCHEMA_DEFAULT)) {
    Item member{.key = name, .fate = Item::Fate::defaulted, .replacement = text};
    if (passes(given, member)) {
      object.children.push_back(std::move(member));
      return true;
    }
  }
  return false;
}

void Mender::add_container(Item& object, const Schemas& schemas, const std::string& name) {
  const Schemas given = linked(schemas, ASSAY_SCHEMA_MEMBER, name);
  Schemas applied;
  extend(applied, given);
  for (const std::string& type : texts(applied, ASSAY_SCHEMA_TYPES)) {
    if ((type != "object" && type != "array") || added_depth_ == max_added_depth) {
      continue;
    }
    Item member{.key = name,
                .fate = Item::Fate::added,
                .replacement = type == "object" ? "{}" : "[]",
                .opened = true};
    ++added_depth_;
    mend(member, given);
    --added_depth_;
    if (passes(given, member)) {
      object.children.push_back(std::move(member));
      return;
    }
  }
}

// Only in objects that were mended: one that was valid stays as it is.
void Mender::add_optional_defaults(Item& item, const Schemas& given) {
  if (!item.opened || item.removed || item.change_count() == 0) {
    return;
  }
  Schemas schemas;
  extend(schemas, given);
  for (size_t at = 0; at < schemas.size(); ++at) {
    extend(schemas, brought_in(schemas[at], item));
    for (const uint32_t topic : {ASSAY_SCHEMA_ANY_OF, ASSAY_SCHEMA_ONE_OF}) {
      Schemas met = linked({schemas[at]}, topic);
      std::erase_if(met, [&](sdk::Subschema alternative) { return !passes({alternative}, item); });
      extend(schemas, met.size() == 1 ? met : Schemas{});
    }
  }
  const size_t present = item.children.size();
  for (size_t index = 0; index < present; ++index) {
    add_optional_defaults(item.children[index], for_child(schemas, item, index));
  }
  if (!item.is_object()) {
    return;
  }
  const uint64_t faults = count_faults(given, item);
  for (const std::string& name : texts(schemas, ASSAY_SCHEMA_PROPERTIES)) {
    if (item.member(name) == nullptr) {
      add_default(item, schemas, name);
    }
  }
  if (item.children.size() > present && count_faults(given, item) > faults) {
    item.children.resize(present);
  }
}

bool Mender::mend_document(Item& document) {
  const Schemas root{service_.root()};
  // One change can bring another schema into play.
  for (size_t round = 0, changes = 0; round < max_rounds; ++round) {
    mend(document, root);
    if (document.change_count() == changes) {
      break;
    }
    changes = document.change_count();
  }
  const uint64_t faults = count_faults(root, document);
  if (!service_.wants_optional_defaults()) {
    return faults == 0;
  }
  Item filled = document;
  add_optional_defaults(filled, root);
  if (filled.change_count() > document.change_count() && count_faults(root, filled) <= faults) {
    document = std::move(filled);
  }
  return faults == 0;
}

} // namespace assay::json_schema
