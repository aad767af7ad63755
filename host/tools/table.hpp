#pragma once

#include "tools/tool.hpp"

namespace assay {

// In the order in which they are listed.
const std::vector<Tool>& all_tools();
const Tool* find_tool(std::string_view name);
// By a root or, for `tables`, by a connection.
bool is_granted(const Host& host, Access access);
// Whether this host's policy and plugins allow the tool at all.
bool is_offered(const Host& host, const Tool& tool);
// Whether it is offered and, under `server.tools = "core"`, no other that is does its job.
bool is_listed(const Host& host, const Tool& tool);

} // namespace assay
