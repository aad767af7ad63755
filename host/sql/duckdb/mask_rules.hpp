// What a statement may do with masked values: only what gives the answer that the real ones would.
// DuckDB never sees a real one, so these rules guard the answer and not the data.
#pragma once

#include "sql/duckdb/plan.hpp"
#include "sql/duckdb/scope.hpp"

namespace assay {
class Mask;
}

namespace assay::sql::duckdb {

// Whether the statement does more with a column that was not loaded than pass it by.
bool needs_unloaded_columns(const Plan& plan);

// Throws a refusal, for any use that is not known to be right.
void enforce_masks(const Plan& plan, const Scope& scope, const SqlText& text, const Mask& mask);
// That refusal. `alias` is the type of the value, and `name` what the statement calls it, if known.
[[noreturn]] void refuse_use(std::string_view alias, std::string_view name, const Scope& scope,
                             const SqlText& text, const Mask& mask);

} // namespace assay::sql::duckdb
