// PostgreSQL's types and values as Assay's.
#pragma once

#include <assay/server.hpp>

#include <libpq-fe.h>

namespace assay::postgresql {

// A column of a domain has the domain's base type.
std::vector<sdk::ServerColumn> columns_of(const PGresult* result);

// Adds the result's first row.
void add_row(const PGresult* result, sdk::ResultWriter& writer);

} // namespace assay::postgresql
