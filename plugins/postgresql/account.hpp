// What a statement would read and do, from the tree that the server makes of it.
//
// The tree marks the columns for which the server would check privileges, and gives each function,
// operator and type by its number. EXPLAIN would not do: to plan, the server runs functions and
// puts their results, or their bodies, in their place.
#pragma once

#include "connection.hpp"

namespace assay::postgresql {

std::vector<sdk::PlanItem> account_of(std::string_view sql, Connection& connection);

} // namespace assay::postgresql
