// SQLite's binary JSON, which versions before 3.45 cannot read.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::sql {

// The JSON text of a BLOB that is one whole object or array in that form, so that masks can read
// it.
std::optional<std::string> jsonb_as_text(std::string_view blob);

} // namespace assay::sql
