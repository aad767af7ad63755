// How the parts of an Office package refer to each other.
#pragma once

#include "package/package.hpp"

namespace assay::xlsx {

using package::Package;
using package::Part;

struct Relationship {
  std::string id;
  std::string kind;   // the last word of its type, which Strict OOXML spells the same
  std::string target; // a part's name
};

// The name of the part that lists those of `owner`, or of the package if that is empty.
std::string relationships_name(const std::string& owner);

// Nothing after a finding, such as that there is no such list.
std::optional<std::vector<Relationship>> relationships_of(const Package& package,
                                                          const std::string& owner);

} // namespace assay::xlsx
