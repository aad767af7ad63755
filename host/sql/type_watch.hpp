// In SQL a date is text and true is 1, so a statement can mistake them without any error.
#pragma once

#include "base/json.hpp"
#include "sql/sql_text.hpp"

namespace assay::sql {

class TypeWatch {
public:
  // The text must outlive it.
  explicit TypeWatch(const SqlText& text);

  // Looks at how the statement uses each column of a loaded table, and adds a warning to `receipt`
  // where the answer may be wrong.
  void watch(const Json& columns, Json& receipt);
  // After all tables: throws Error if it would be.
  void require_no_mistake() const;

private:
  // The operands that are this column.
  std::vector<TokenRange> uses_of(const std::string& name) const;
  // Each of these gives a warning's code, message and help, or null.
  Json on_dates(const Json& column);
  Json on_booleans() const;
  Json on_twins(const Json& column);

  const SqlText& text_;
  std::set<std::string> forms_;                 // as `TimeForm::pattern` gives them
  std::map<std::string, bool> is_text_;         // of the columns met so far
  std::set<std::string> undated_;               // likewise
  std::map<std::string, std::string> mistakes_; // by column
};

} // namespace assay::sql
