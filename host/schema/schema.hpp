// A JSON Schema, compiled once and then shared by any number of threads.
#pragma once

#include "base/error.hpp"
#include "base/json.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace assay::schema {

struct Node;

// Picks the keys whose values are masked. An empty one picks none.
using KeyTest = std::function<bool(std::string_view key)>;

// There is no verdict, and the fault lies with the schema.
class BadSchema : public Error {
public:
  explicit BadSchema(const std::string& message) : Error(Kind::failed, message) {}
};

struct SchemaOptions {
  bool formats = true;
  // Where the schema came from: the base of its relative references.
  std::string uri{};
  bool is_inline = false; // sent by the caller, not read from a file
  // The document with this absolute URI, or nothing if there is none. May throw Error.
  std::function<std::optional<Json>(const std::string& uri)> load{};
  // The URIs of the files that may be schemas, in the folder of the one with this URI.
  std::function<std::vector<std::string>(const std::string& uri)> list_neighbours{};
  // A data file can be named as a schema, so what a file holds under a masked key is never used.
  KeyTest hides{};
};

class Schema {
public:
  // Throws Error, which points into the schema, unless it is valid and all of it can be found.
  static Schema compile(Json document, const SchemaOptions& options);

  const Node& root() const;
  size_t node_count() const;
  std::string_view draft() const;

  // What the schema says that has no effect, though its author probably meant it to.
  const std::vector<std::string>& warnings() const;

private:
  struct Parts;

  std::shared_ptr<const Parts> parts_;
};

} // namespace assay::schema
