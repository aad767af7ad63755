// Temporary views that take the place of a database's tables, so that no statement is ever given a
// masked value.
#pragma once

#include "sql/sqlite/database.hpp"
#include "sql/sqlite/value_hider.hpp"

#include <deque>

namespace assay::sql {

// What a statement gets in place of a masked value.
enum class Masking : uint8_t {
  as_policy_says,
  for_counting, // a digest for each placeholder, so that NULLs and distinct values can be counted
  for_tracing,  // the statement is only traced, not run
  none,
};

class MaskedViews {
public:
  MaskedViews(const Mask& mask, Masking masking, Connection& connection, Origins& origins)
      : mask_(mask), masking_(masking), connection_(connection), origins_(origins) {}

  // `schema_number` is the database's place on the connection. A view has no rowid, so it gets a
  // column for each of `rowid_names`.
  void add_table(const Database& database, int schema_number, const Relation& table,
                 const std::string& name, const std::vector<std::string>& rowid_names);
  // `body` is all that follows the name in the view's definition.
  void add_view(const Database& database, const Relation& view, const std::string& body,
                const std::string& name);

  // Rows that come from an index on a masked column would reveal its order. Rebuilds the views of
  // the tables that `program` reads so, and returns whether there were any.
  bool avoid_revealing_indexes(const Program& program, const SqlText& statement);

  // Makes json_extract, -> and ->> refuse a part that holds a placeholder.
  void guard_json();
  const std::deque<ValueHider>& hiders() const { return hiders_; }

private:
  struct Shadowed {
    const Relation* table;
    int schema_number;
    std::string name;
    std::string select;
    bool avoids_indexes;
  };

  std::string select_list(const Database& database, const Relation& relation);
  std::string stand_in(const Database& database, const Relation& relation,
                       const StoredColumn& column, bool is_traced);

  const Mask& mask_;
  Masking masking_;
  Connection& connection_;
  Origins& origins_;
  std::deque<ValueHider> hiders_;
  std::vector<Shadowed> shadowed_;
  int functions_ = 0;
};

} // namespace assay::sql
