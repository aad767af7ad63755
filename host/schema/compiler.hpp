#pragma once

#include "schema/node.hpp"
#include "schema/registry.hpp"

namespace assay::schema {

// The first node is the root's. A subschema is compiled once for each set of dynamic anchors that
// it can be reached with, so nothing is left to look up during validation.
std::deque<Node> compile_nodes(Registry& registry, const Place& root, bool formats,
                               std::vector<std::string>& warnings);

} // namespace assay::schema
