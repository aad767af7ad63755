// What is masked in a server's table. Worker side.
#pragma once

#include "policy/mask.hpp"
#include "servers/dialect.hpp"
#include "tables/outline.hpp"

namespace assay {
class JobContext;
}

namespace assay::servers {

SqlDialect dialect_of(const JobContext& context);
Mask mask_of(const JobContext& context);

// Its columns with their masks, which are decided as a file's are. Throws Error unless the
// connection grants the table.
std::vector<tables::ColumnName> plan_columns(const JobContext& context, const std::string& table);

// Whether masks may change some of the column's values, and leave others.
bool may_hold_spans(const tables::ColumnName& column);

enum class Spans : uint8_t { none, found, too_many_values };
// Searches all the values of such a column, up to `limits.server_rows` of them.
Spans search_for_spans(const JobContext& context, const std::string& table,
                       const tables::ColumnName& column);

} // namespace assay::servers
