#pragma once

#include "base/field.hpp"
#include "sources/sources.hpp"

namespace assay {
class Policy;
}

namespace assay::sql {

enum class Dialect : uint8_t { duckdb, sqlite, server };

std::string_view name_of(Dialect dialect);
// For a result, in which a server's own is named after the server, as `postgresql`.
std::string_view name_of(Dialect dialect, const std::vector<Source>& sources);
// The flag, and the argument of tools.
Field dialect_field();

// The one that is `named`, else the policy's, else its own for a database or a server alone and
// DuckDB's for anything else. Throws Error if a server's is named for other sources.
Dialect dialect_for(const Policy& policy, const std::vector<Source>& sources,
                    std::string_view named = "");

} // namespace assay::sql
