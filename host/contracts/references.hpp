// The files that foreign keys lead to, and their keys. Worker side.
#pragma once

#include "contracts/binding.hpp"
#include "contracts/key_set.hpp"

#include <memory>

namespace assay::contracts {

struct Resource {
  std::vector<std::string> paths; // none if it is missing
  // If it lies beside the schema: a file beside the data that may have been meant.
  std::string rival{};
  std::string table{}; // within the files; may be empty
  Json reading = Json::object();
};

// All that the contract calls the table of this name.
std::vector<std::string> names_of(const Binding& binding, const std::string& name);

// The one of `tables` that the contract calls so.
std::optional<uint32_t> table_among(const std::vector<std::string>& tables, const Binding& binding,
                                    const std::string& name);

// The files that the rule's pattern matches, else those that the contract gives. Else the one file
// of this name, with or without its extension, beside the data or else beside the schema.
Resource find_resource(const JobContext& context, const Binding& binding, const std::string& name);

// What `read` gave for these files and this `spelling`, until one of them changes. Null is not
// kept.
using SharedKeys = std::shared_ptr<const KeyIndex>;
SharedKeys kept_keys(const std::vector<std::string>& paths, std::string spelling,
                     const std::function<SharedKeys()>& read);

} // namespace assay::contracts
