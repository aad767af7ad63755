#pragma once

#include "schema/store.hpp"
#include "workers/job.hpp"

#include <functional>
#include <map>

namespace assay::contracts {

// A schema, and how it is to be applied.
struct SchemaUse {
  std::string path;
  schema::Author author = schema::Author::caller;
  std::string table; // may be empty
  bool formats = true;
  // For the resource of a foreign key, a pattern of files from the data's folder.
  std::map<std::string, std::string> resources;
};

// What a contract says of where one of its tables is.
struct KnownTable {
  std::vector<std::string> names;
  std::vector<std::string> paths;
  std::string table; // within those files; may be empty
  Json reading;
};

// A file, and a schema to hold it to.
struct Binding {
  std::string path;
  Json reading;
  SchemaUse schema;
  bool shows_values = false;
  bool is_sound = false; // in its structure
  // If several files make one table: all of them in order, with this one.
  std::vector<std::string> parts{};
  std::vector<KnownTable> known_tables{};
  bool is_server = false; // `path` is then a connection's name
};

// Asks a reader to keep the padding of cells, and the rows that have no values.
inline Json as_written(Json reading) {
  reading.set("as_written", true);
  return reading;
}

// Turns findings into a JSON list, in the same order. `input` is what their offsets refer to,
// if they have any.
using Presenter = std::function<Json(const Input* input, const std::vector<Finding>& findings)>;

} // namespace assay::contracts
