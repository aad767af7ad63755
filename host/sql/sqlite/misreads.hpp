// SQLite answers where a stricter engine would stop: it takes '18-29' for 18, puts every text after
// every number, and makes NULL of a date that it cannot read. Each such case is named.
#pragma once

#include "sql/sqlite/contents.hpp"
#include "tables/receipt.hpp"

namespace assay::sql {

class Misreads {
public:
  // What the trace tells the functions, which see values but not where they come from.
  struct Calls {
    std::set<std::string> summed; // columns
    std::set<std::string> dated;
    // For each varying value that is read as a date, whether the result is tested for NULL.
    std::map<Makers, bool> is_tested;
  };

  // A rule goes on after any misread, so that it keeps the rows that it finds. A message quotes a
  // value only if `may_quote`.
  Misreads(bool is_rule, bool may_quote) : is_rule_(is_rule), may_quote_(may_quote) {}

  // The answer may be wrong.
  void warn(tables::Warning warning);
  // It would be: throws Error, unless this is a rule.
  void stop(tables::Warning warning);
  // "'5.00 DR' in `amount`".
  std::string describe(std::string_view value, const std::set<std::string>& columns) const;

  const std::vector<tables::Warning>& warnings() const { return warnings_; }
  Calls calls;

private:
  bool is_rule_;
  bool may_quote_;
  std::vector<tables::Warning> warnings_;
};

// Names what the operators of a program would misread. `has_order` is whether it has an ORDER BY,
// as SQLite also sorts for its own ends.
void find_misreads(const Trace& trace, Columns& columns, bool has_order, Misreads& misreads);

} // namespace assay::sql
