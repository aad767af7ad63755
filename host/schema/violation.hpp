#pragma once

#include "base/json.hpp"

#include <memory>

namespace assay::schema {

struct Node;

// One keyword that an instance breaks. It never holds a value of the instance, only keys.
struct Violation {
  const Node* node = nullptr;
  std::string_view keyword{};
  std::string path{};  // a JSON Pointer
  uint64_t offset = 0; // of the value, or of the key that is at fault
  uint64_t item = 0;   // which item of a Fold `path` starts at
  Json::Type found = Json::Type::null;

  std::string name{};              // the property concerned
  std::string trigger{};           // the property that makes `name` required
  std::vector<uint64_t> numbers{}; // the limit, the equal items, or the alternatives that match

  // Of `anyOf` and `oneOf`: the alternative that came closest, if any did, and its first fault,
  // whose path starts at this one's.
  uint64_t closest_index = 0;
  std::shared_ptr<const Violation> closest{};
  // The keyword that offered the alternative in which this violation lies.
  std::string_view choice{};

  // Whether `name` is a key of the instance, rather than a name in the schema.
  bool names_member() const {
    return keyword == "additionalProperties" || keyword == "unevaluatedProperties" ||
           keyword == "propertyNames";
  }

  // As Ajv 8 has them.
  std::string schema_path() const;
  Json params() const;
  std::string message() const;
  Json to_json() const;
};

// Every violation is counted, and the first few are kept.
struct Account {
  std::vector<Violation> kept;
  uint64_t total = 0;
};

} // namespace assay::schema
