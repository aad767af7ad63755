// The documents that make up a schema, and what their identifiers refer to.
#pragma once

#include "schema/drafts.hpp"
#include "schema/name_table.hpp"
#include "schema/schema.hpp"

#include <deque>
#include <map>

namespace assay::schema {

struct Resource;

struct Place {
  const Json* json = nullptr;
  const Resource* resource = nullptr;
  std::string name{}; // "#/a/b", after the document's URI unless that is the first document
};

// A schema with a URI of its own.
struct Resource {
  std::string uri;
  std::string document_uri;
  Dialect dialect;
  Place root{};
  std::map<std::string, Place> anchors{};
  // `$recursiveAnchor` is the dynamic anchor with the empty name.
  std::map<std::string, Place> dynamic_anchors{};
};

// Keeps the first few, each once.
void add_warning(std::vector<std::string>& warnings, std::string warning);

class Registry {
public:
  // Throws Error if `schema` is not one in this dialect.
  using Vetter = std::function<void(const Place& schema, const Dialect& dialect)>;

  Registry(const SchemaOptions& options, Vetter vet, std::vector<std::string>& warnings)
      : options_(options), vet_(std::move(vet)), warnings_(warnings) {}

  Place add_first(Json document);
  // `keyword` of the schema at `from` holds the reference. Loads documents as needed.
  Place resolve(const Place& from, std::string_view keyword);
  // The subschema `json`, which is at `steps` below `parent`.
  Place below(const Place& parent, const Json& json, std::string_view steps) const;

  // The first masked key within `value`, if that stands at `place` in a file; else null.
  const std::string* masked_key_in(const Place& place, const Json& value) const;

  // The documents stay where they are, so places in them remain valid.
  std::deque<Json> release_documents() { return std::move(documents_); }

private:
  const Resource& add(Json document, const std::string& uri, const Dialect& inherited,
                      bool trusted);
  const Resource* find(const std::string& uri, const Resource& referrer);
  const Resource* find_neighbour(const std::string& uri, const Resource& referrer,
                                 std::string_view reference);
  std::optional<Json> load_if_readable(const std::string& uri) const;
  Dialect dialect_of(const Json& schema, const std::string& name, const Dialect& inherited,
                     int depth = 0);
  void index(const Json& schema, Resource& outer, const std::string& name);
  Resource& identify(const Json& schema, Resource& outer, const std::string& name);
  const Json* child_named(const Json& parent, const std::string& key);
  bool is_guarded(const Place& place) const;
  std::optional<Place> follow(const Resource& resource, std::string_view pointer);

  const SchemaOptions& options_;
  Vetter vet_;
  std::vector<std::string>& warnings_;

  std::deque<Json> documents_;
  std::deque<Resource> resources_;
  std::map<std::string, const Resource*> by_uri_;
  std::map<const Json*, const Resource*> subschemas_;
  std::map<const Json*, NameTable<const Json*>> members_; // of objects that references pass
};

} // namespace assay::schema
