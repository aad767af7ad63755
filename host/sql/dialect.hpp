#pragma once

#include "base/field.hpp"
#include "sources/sources.hpp"

namespace assay {
class Policy;
}

namespace assay::sql {

enum class Dialect : uint8_t { duckdb, sqlite };

std::string_view name_of(Dialect dialect);
// The flag, and the argument of tools.
Field dialect_field();

// The one that is `named`, else the policy's, else SQLite's for a database alone and DuckDB's for
// anything else.
Dialect dialect_for(const Policy& policy, const std::vector<Source>& sources,
                    std::string_view named = "");

} // namespace assay::sql
