#include "schema/registry.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "schema/characters.hpp"
#include "schema/uri.hpp"

#include <algorithm>
#include <utility>

namespace assay::schema {
namespace {

constexpr size_t max_documents = 10000;
constexpr size_t max_warnings = 10;
constexpr int max_meta_schema_chain = 8;

// Keywords that hold a schema or a list of them, and those that hold schemas by name.
constexpr std::string_view schema_keywords[] = {"additionalItems",
                                                "additionalProperties",
                                                "allOf",
                                                "anyOf",
                                                "contains",
                                                "contentSchema",
                                                "else",
                                                "if",
                                                "items",
                                                "not",
                                                "oneOf",
                                                "prefixItems",
                                                "propertyNames",
                                                "then",
                                                "unevaluatedItems",
                                                "unevaluatedProperties"};
constexpr std::string_view map_keywords[] = {
    "$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"};

template <typename List> bool is_among(const List& keywords, std::string_view keyword) {
  return std::find(std::begin(keywords), std::end(keywords), keyword) != std::end(keywords);
}

// The last of a repeated key counts, as it does in other validators.
void drop_repeated_keys(Json& json, const std::string& name, std::vector<std::string>& warnings) {
  for (size_t at = 0; at < json.items().size(); ++at) {
    drop_repeated_keys(json.items()[at], fmt::format("{}/{}", name, at), warnings);
  }
  Json::Object& members = json.members();
  NameTable<bool> later;
  std::vector<size_t> repeated;
  for (size_t at = members.size(); at-- > 0;) {
    auto& [key, value] = members[at];
    if (std::exchange(later[key], true)) {
      repeated.push_back(at);
      add_warning(warnings,
                  name + pointer_step(key) + " is written more than once; only the last counts");
    } else if (value.is_array() || value.is_object()) {
      drop_repeated_keys(value, name + pointer_step(key), warnings);
    }
  }
  for (const size_t at : repeated) {
    members.erase(members.begin() + static_cast<ptrdiff_t>(at));
  }
}

void add_anchor(std::map<std::string, Place>& anchors, const std::string& name,
                const Place& place) {
  const Place& first = anchors.emplace(name, place).first->second;
  if (first.json != place.json && *first.json != *place.json) {
    fail("the schemas at {} and {} have the same anchor, \"{}\"", first.name, place.name, name);
  }
}

} // namespace

void add_warning(std::vector<std::string>& warnings, std::string warning) {
  if (warnings.size() < max_warnings && !contains(warnings, warning)) {
    warnings.push_back(std::move(warning));
  }
}

const Json* Registry::child_named(const Json& parent, const std::string& key) {
  if (!parent.is_array()) {
    const auto [entry, is_new] = members_.try_emplace(&parent);
    for (size_t at = 0; is_new && at < parent.members().size(); ++at) {
      entry->second[parent.members()[at].key] = &parent.members()[at].value;
    }
    const Json* const* member = entry->second.find(key);
    return member != nullptr ? *member : nullptr;
  }
  const Json index = Json::number(key);
  const bool plain = index.is_integer() && std::to_string(index.count()) == key;
  return plain && index.count() < parent.items().size() ? &parent.items()[index.count()] : nullptr;
}

Place Registry::add_first(Json document) {
  const bool trusted = draft_named(options_.uri).has_value();
  return add(std::move(document), options_.uri, {}, trusted).root;
}

const Resource& Registry::add(Json document, const std::string& uri, const Dialect& inherited,
                              bool trusted) {
  if (documents_.size() == max_documents) {
    fail("the schema refers to more than {} documents", with_commas(max_documents));
  }
  const std::string name = (documents_.empty() ? "" : uri) + '#';
  // What is masked in a file must not come back in a warning.
  std::vector<std::string> withheld;
  const bool has_masked = masked_key_in({.name = name}, document) != nullptr;
  drop_repeated_keys(document, name, has_masked ? withheld : warnings_);
  const Json& root = documents_.emplace_back(std::move(document));
  Resource& resource =
      resources_.emplace_back(Resource{uri, uri, dialect_of(root, name, inherited)});
  resource.root = {&root, &resource, name};
  if (!trusted) {
    vet_(resource.root, resource.dialect);
  }
  by_uri_.emplace(uri, &resource);
  index(root, resource, name);
  return resource;
}

Dialect Registry::dialect_of(const Json& schema, const std::string& name, const Dialect& inherited,
                             int depth) {
  const Json& declared = schema["$schema"];
  if (!declared.is_string()) {
    return inherited;
  }
  if (const auto draft = draft_named(declared.text())) {
    return {.draft = *draft};
  }
  const std::string uri = resolve_uri(name.starts_with('#') ? options_.uri : name, declared.text());
  const auto meta_schema =
      options_.load && depth < max_meta_schema_chain ? options_.load(uri) : std::nullopt;
  if (!meta_schema) {
    fail("{}/$schema names {}, which is not draft 4, 6, 7, 2019-09 or 2020-12, nor a local "
         "meta-schema built on one of them",
         name, declared.text());
  }

  Dialect dialect = dialect_of(*meta_schema, uri + '#', {}, depth + 1);
  dialect.custom_meta_schema = uri;
  if (dialect.draft >= Draft::v2019 && meta_schema->has("$vocabulary")) {
    dialect.restrict_to((*meta_schema)["$vocabulary"]);
  }
  return dialect;
}

// Records the identifiers of `schema`, and returns the resource that it belongs to.
Resource& Registry::identify(const Json& schema, Resource& outer, const std::string& name) {
  const Draft draft = outer.dialect.draft;
  const bool ignored = draft <= Draft::v7 && schema.has("$ref");
  const std::string id = ignored ? "" : schema[draft == Draft::v4 ? "id" : "$id"].text();
  Resource* resource = &outer;
  if (const std::string uri = resolve_uri(outer.uri, id); !id.empty() && uri != outer.uri) {
    if (outer.root.json != &schema) {
      resource = &resources_.emplace_back(
          Resource{uri, outer.document_uri, dialect_of(schema, name, outer.dialect)});
      resource->root = {&schema, resource, name};
      if (schema.has("$schema")) {
        vet_(resource->root, resource->dialect);
      }
    }
    resource->uri = uri;
    const Place& first = by_uri_.emplace(uri, resource).first->second->root;
    if (first.json != &schema && *first.json != schema) {
      fail("the schemas at {} and {} have the same identifier, {}", first.name, name, uri);
    }
  }
  const Place place{&schema, resource, name};
  const Draft own_draft = resource->dialect.draft;
  const std::string anchor = own_draft <= Draft::v7 ? fragment_of(id) : schema["$anchor"].text();
  if (!anchor.empty() && !anchor.starts_with('/')) {
    add_anchor(resource->anchors, anchor, place);
  }
  if (const Json& dynamic = schema["$dynamicAnchor"];
      own_draft == Draft::v2020 && dynamic.is_string()) {
    add_anchor(resource->anchors, dynamic.text(), place);
    add_anchor(resource->dynamic_anchors, dynamic.text(), place);
  }
  if (own_draft == Draft::v2019 && schema["$recursiveAnchor"].is_true() &&
      resource->root.json == &schema) {
    add_anchor(resource->dynamic_anchors, "", place);
  }
  return *resource;
}

void Registry::index(const Json& schema, Resource& outer, const std::string& name) {
  Resource& resource = identify(schema, outer, name);
  subschemas_.emplace(&schema, &resource);
  for (const auto& [keyword, value] : schema.members()) {
    if (is_among(map_keywords, keyword)) {
      for (const auto& [key, subschema] : value.members()) {
        index(subschema, resource, name + '/' + keyword + pointer_step(key));
      }
    } else if (is_among(schema_keywords, keyword)) {
      for (size_t at = 0; at < value.items().size(); ++at) {
        index(value.items()[at], resource, fmt::format("{}/{}/{}", name, keyword, at));
      }
      if (!value.is_array()) {
        index(value, resource, name + '/' + keyword);
      }
    }
  }
}

Place Registry::below(const Place& parent, const Json& json, std::string_view steps) const {
  const auto known = subschemas_.find(&json);
  return {&json, known != subschemas_.end() ? known->second : parent.resource,
          parent.name + std::string(steps)};
}

const Resource* Registry::find(const std::string& uri, const Resource& referrer) {
  if (const auto known = by_uri_.find(uri); known != by_uri_.end()) {
    return known->second;
  }
  if (auto built_in = built_in_schema(uri)) {
    return &add(std::move(*built_in), uri, {}, true);
  }
  auto document = options_.load ? options_.load(uri) : std::nullopt;

  return document ? &add(std::move(*document), uri, referrer.dialect, false) : nullptr;
}

// Schemas that are published under one address are often kept side by side. A file there stands for
// `uri` only if it says so itself.
const Resource* Registry::find_neighbour(const std::string& uri, const Resource& referrer,
                                         std::string_view reference) {
  const auto add_if_named = [&](const std::string& nearby,
                                std::optional<Json> document) -> const Resource* {
    if (!document ||
        resolve_uri(nearby, (*document)[document->has("$id") ? "$id" : "id"].text()) != uri) {
      return nullptr;
    }
    return &add(std::move(*document), nearby, referrer.dialect, false);
  };
  const std::string likeliest = resolve_uri(referrer.document_uri, reference);
  if (options_.load && likeliest != uri) {
    if (const Resource* found = add_if_named(likeliest, options_.load(likeliest))) {
      return found;
    }
  }
  if (!options_.list_neighbours || file_path(uri)) {
    return nullptr;
  }
  std::vector<std::string> others = options_.list_neighbours(referrer.document_uri);
  const std::string_view name = std::string_view(uri).substr(uri.find_last_of("/:") + 1);
  std::stable_partition(others.begin(), others.end(),
                        [&](const auto& other) { return other.ends_with(name); });
  for (const std::string& other : others) {
    if (const Resource* found = add_if_named(other, load_if_readable(other))) {
      return found;
    }
  }
  return nullptr;
}

// A damaged file that only happens to lie nearby is no fault of the schema.
std::optional<Json> Registry::load_if_readable(const std::string& uri) const {
  try {
    return options_.load(uri);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
      throw;
    }
    return std::nullopt;
  }
}

bool Registry::is_guarded(const Place& place) const {
  return options_.hides && !(options_.is_inline && place.name.starts_with('#'));
}

const std::string* Registry::masked_key_in(const Place& place, const Json& value) const {
  std::vector<const Json*> pending(is_guarded(place) ? 1 : 0, &value);
  while (!pending.empty()) {
    const Json& next = *pending.back();
    pending.pop_back();
    for (const Json& item : next.items()) {
      pending.push_back(&item);
    }
    for (const Json::Member& member : next.members()) {
      if (options_.hides(member.key)) {
        return &member.key;
      }
      pending.push_back(&member.value);
    }
  }
  return nullptr;
}

std::optional<Place> Registry::follow(const Resource& resource, std::string_view pointer) {
  Place place = resource.root;
  std::vector<std::string> foreign_keys; // since the last place that is known to hold a schema
  const auto step = [&](std::string_view escaped) {
    const std::string key = pointer_key(escaped);
    const Json* child = child_named(*place.json, key);
    foreign_keys.push_back(key);
    if (child != nullptr) {
      place = below(place, *child, pointer_step(key));
      foreign_keys.resize(subschemas_.contains(child) ? 0 : foreign_keys.size());
    }
    return child != nullptr;
  };
  const bool found = each_part(pointer.substr(1), '/', step);
  for (const std::string& key : foreign_keys) {
    if (is_guarded(place) && options_.hides(key)) {
      refuse("a reference may not lead into `{}`, which is masked as personal data", key);
    }
  }
  if (found && !foreign_keys.empty()) {
    vet_(place, place.resource->dialect);
  }
  return found ? std::optional(place) : std::nullopt;
}

Place Registry::resolve(const Place& from, std::string_view keyword) {
  const std::string& reference = (*from.json)[keyword].text();
  const std::string uri = resolve_uri(from.resource->uri, reference);
  const Resource* resource = uri == from.resource->uri ? from.resource : find(uri, *from.resource);
  if (resource == nullptr) {
    resource = find_neighbour(uri, *from.resource, reference);
  }
  if (resource == nullptr) {
    fail("{}/{} refers to {}, which was not found{}", from.name, keyword, uri,
         file_path(uri) ? " inside the roots"
                        : "; Assay never uses the network, so keep a copy and map its address "
                          "to that folder with [[schemas]] in the policy");
  }
  const std::string fragment = fragment_of(reference);
  if (fragment.empty()) {
    return resource->root;
  }
  if (const auto anchor = resource->anchors.find(fragment); anchor != resource->anchors.end()) {
    return anchor->second;
  }
  const auto place = fragment.starts_with('/') ? follow(*resource, fragment) : std::nullopt;
  if (!place) {
    fail("{}/{} refers to {}, where there is no schema", from.name, keyword, reference);
  }
  return *place;
}

} // namespace assay::schema
