// What the catalogue tells of views, materialized or not. `name` is quoted, or an OID's digits.
#pragma once

#include "connection.hpp"

namespace assay::postgresql {

// The view's query. Empty for a table.
std::string definition_of(const std::string& name, Connection& connection);

// For each of a view's columns, whether it is a plain copy of a column with the same name. Empty
// for a table.
std::vector<bool> copied_columns(const std::string& name, Connection& connection);

} // namespace assay::postgresql
