// What a statement would read, from the server's analysis of it.
//
// The server's record of a query lists the tables, views, columns and functions for which it
// checked privileges. EXPLAIN would not do: a plan has no views, hides the columns that a connector
// filters by, and differs with the values of partitions.
#pragma once

#include "client.hpp"

namespace assay::trino {

std::vector<sdk::PlanItem> account_of(const assay_statement& statement, Client& client);

} // namespace assay::trino
