#pragma once

#include "schema/store.hpp"
#include "workers/job.hpp"

#include <functional>

namespace assay::contracts {

// A file, and a schema to hold it to.
struct Binding {
  std::string path;
  Json reading;
  std::string schema_path;
  schema::Author author;
  std::string table; // may be empty
  bool formats;
  bool shows_values;
  bool is_sound; // in its structure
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
