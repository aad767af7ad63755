// Running one read-only statement over any sources. Host side.
#pragma once

#include "sql/dialect.hpp"
#include "sql/query_job.hpp"

#include <functional>
#include <span>

namespace assay::sql {

struct Query {
  std::string sql;
  std::vector<Source> sources;
  std::string dialect{}; // as the caller names it, if at all
  uint64_t max_rows = UINT64_MAX;
  uint64_t max_bytes = UINT64_MAX; // no row is begun once the rows so far have this many
  int64_t time_limit_ms = 0;       // from when the tables are loaded; 0 for none
  // For the policy's own rules. The statement computes on the real values, and each column of its
  // result that is made from a masked one comes back as `***`. Counts are not.
  bool is_policy_rule = false;
  // A server cannot tell counts from masked values, so a rule gets `***` for both. With this it
  // gets the real ones, and must show nothing but counts if the answer has `masked_columns`.
  bool is_raw_from_server = false;
};

struct Answer {
  Dialect dialect = Dialect::duckdb;
  std::string dialect_name{};
  std::vector<std::string> columns{};
  std::vector<ResultType> types{};           // one for each column
  std::vector<std::string> masked_columns{}; // that hold placeholders or tokens
  std::vector<std::string> token_columns{};
  // The receipt. Warnings about the statement itself are added to it after the last row.
  std::vector<tables::Receipt> reading{};
  uint64_t row_count = 0;
  bool truncated = false;
};

using Row = std::span<const tables::Value>;
// Gets the answer so far, whose columns are known. The row lasts until it returns.
using RowListener = std::function<void(const Answer& answer, Row row)>;

// In a file that is no database, `rowid` numbers the rows from 1. Throws Error: of kind `refused`,
// starting "Refused:", for a write or a use of a masked field.
Answer run_query(Host& host, Control& control, const Query& query, const RowListener& on_row);

// Why the statement can compile on no tables at all, in the dialect named or in any that the policy
// may choose; or nothing.
std::optional<std::string> syntax_fault(Host& host, Control& control, const std::string& sql,
                                        const std::string& dialect);

// Never rounded or lost: an integer past 2^53 is a string, and infinities and BLOBs are tagged.
Json cell_json(const tables::Value& value, const ResultType& type);
Json reading_json(const Answer& answer);
// All of a result but its columns and rows.
Json answer_json(const Host& host, const Answer& answer);

} // namespace assay::sql
