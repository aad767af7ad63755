// Telling in words how a file's contents changed.
#pragma once

#include "base/json.hpp"

#include <optional>

namespace assay {

struct TablePair {
  std::optional<size_t> before;
  std::optional<size_t> after;
};

// By name; but two files of one table each have the same table, whatever it is called.
std::vector<TablePair> pair_tables(const std::vector<std::string>& before,
                                   const std::vector<std::string>& after);

class ChangeList {
public:
  // Takes the outlines of a TableSet, null for a table that one file lacks. `rows` is the result of
  // `compare_rows`; if it is null, the outlines must hold the results of `digest_rows`.
  void add_table(const Json& before, const Json& after, const Json& rows = {});
  // The same values are written differently in some cells.
  void add_respelling() { is_respelled_ = true; }
  // Takes the results of `digest_document` and, if there is one, of `compare_documents`.
  void add_document(const Json& before, const Json& after, const Json& paths = {});

  bool has_changes() const { return !clauses_.empty(); }
  // Whether all was compared, and found equal.
  bool is_same() const;
  // Whether something that others may rely on is gone: a table, a column or its type.
  bool is_grave() const { return is_grave_; }
  // `same` is the verb before "the same cells".
  std::string sentence(std::string_view subject, std::string_view same) const;
  // For each table that changed: {name status columns_added columns_lost columns_retyped
  // rows_before rows_after rows?}.
  const Json& tables() const { return tables_; }

private:
  struct Clause {
    std::string table;
    std::string text;
  };

  void note_limits(const Json& outline);

  std::vector<Clause> clauses_;
  Json tables_ = Json::array();
  size_t table_count_ = 0;
  std::vector<std::string> doubts_;
  bool has_masked_ = false;
  bool is_respelled_ = false;
  bool has_moved_keys_ = false;
  bool is_grave_ = false;
};

} // namespace assay
