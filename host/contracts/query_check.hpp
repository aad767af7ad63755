// A check that is a query.
#pragma once

#include "contracts/binding.hpp"
#include "contracts/bound.hpp"

namespace assay::contracts {

struct QueryCheck {
  enum class Kind : uint8_t {
    rows,      // it must return none
    measure,   // it returns one number, which `bound` must admit
    row_count, // a measure
    freshness, // it returns a time, whose age in seconds `bound` must admit
  };

  // What stands in `sql` for the table that is checked.
  static constexpr std::string_view own_table = "{object}";

  static QueryCheck of_row_count(Bound bound);
  static QueryCheck of_freshness(const std::string& column, double most_seconds);

  // Rewrites a freshness check in the SQL of servers, for a column of dates or timestamps.
  void ask_server_for_freshness();

  Severity severity() const { return is_warning ? Severity::warning : Severity::error; }
  // The query as messages show it.
  std::string shown_sql() const;
  // What a measure must be.
  std::string statement() const;
  // What to say of the value that a query returned, and whether it passes. Throws Error if it is of
  // the wrong type.
  std::pair<Finding, bool> judge(const Json& value) const;

  Kind kind = Kind::rows;
  std::string sql{};
  std::string message{};
  std::string field{};
  std::string dialect{};
  Bound bound{};
  bool is_warning = false;
};
constexpr QueryCheck::Kind last_of(QueryCheck::Kind) { return QueryCheck::Kind::freshness; }

// The table that a query is about.
struct QueryTarget {
  Binding binding{};
  std::string table{}; // its name in the file, if known
  bool is_only_table = true;
  std::vector<std::string> names{}; // by which the query may know it, beside `data`
};

} // namespace assay::contracts
