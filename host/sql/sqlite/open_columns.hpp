// Any text in a database may hold a span to mask, but a view that replaces spans costs a column its
// index, and a search for them costs a pass over the table. So a column is read as it is for as
// long as the statement only looks rows up by it and shows it, and its spans are replaced on the
// way out.
#pragma once

#include "sql/sqlite/table_columns.hpp"
#include "sql/sqlite/value_hider.hpp"

namespace assay::sql {

// Adds to `covered` the columns that this program could learn a span from, and returns whether
// there were any. It must then be compiled again, on views that cover them. Unless it
// `may_presume`, it adds only those that it has found a span in.
bool cover_used_columns(const Trace& trace, TableColumns& columns, bool may_presume,
                        Covered& covered);

// Replaces the spans in the columns of a result that come straight from a database.
class ResultHider {
public:
  ResultHider() = default;
  ResultHider(const Trace& trace, const TableColumns& columns);

  // The values last until the next call.
  void hide(std::span<Value> row);
  const std::deque<ValueHider>& hiders() const { return hiders_; }

private:
  std::deque<ValueHider> hiders_;
  std::vector<size_t> places_; // of each in the row
};

} // namespace assay::sql
