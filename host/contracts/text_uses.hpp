// Where a query treats a column of text as numbers or dates. SQL raises no error for that: it puts
// '9' after '10', and every text after every number.
#pragma once

#include "sql/sql_text.hpp"

#include <functional>

namespace assay::contracts {

// Whether the query has this name, given in lower case, other than as a string.
bool names(const sql::SqlText& text, const std::string& key);

// The most doubtful comes last.
enum class Holding : uint8_t {
  unknown,
  figures, // numbers or dates
  text,
  figures_as_text, // which do not sort as what they stand for
};

// The columns, spelled as in the query, that are ordered against a figure or calculated with though
// they hold text. `holding` takes any name in lower case, and is asked only where it matters.
// Without `knows_dates`, dates are held as text.
std::set<std::string>
text_used_as_figures(const sql::SqlText& text,
                     const std::function<Holding(const std::string&)>& holding, bool knows_dates);

} // namespace assay::contracts
