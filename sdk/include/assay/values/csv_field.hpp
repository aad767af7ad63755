// Text as a field of CSV or TSV.
#pragma once

#include <string>
#include <string_view>

namespace assay::values {

// A spreadsheet runs text that starts so, unless it is just a signed number.
bool looks_like_formula(std::string_view text);

// In quotes if it needs them, as the empty text does to differ from NULL. With `guards`, a leading
// ' keeps it from being run.
void append_csv_field(std::string& line, std::string_view text, bool guards = false);

} // namespace assay::values
