// What an engine in a worker is asked, and the form in which its rows travel.
#pragma once

#include "sql/sources.hpp"
#include "tables/cache.hpp"
#include "tables/value.hpp"
#include "workers/job.hpp"

#include <span>

namespace assay::sql {

// A table of a source that the host reads for the engine.
struct GivenTable {
  std::string name;
  std::vector<tables::ColumnName> columns{};
  std::string error{};                       // why it cannot be read
  std::optional<tables::LoadedTable> data{}; // if the statement may read it
};

struct GivenSource {
  Source source;
  std::vector<GivenTable> tables{}; // none for a database that the engine reads in place
};

struct QueryRequest {
  std::string sql;
  std::vector<GivenSource> sources{};
  uint64_t max_rows = UINT64_MAX;
  uint64_t max_bytes = UINT64_MAX;
  bool is_policy_rule = false;
};

struct TableRead {
  std::string source;
  std::string table;
  std::optional<uint64_t> rows{}; // of a small database's table
};

struct Heading {
  std::vector<std::string> columns;
  std::vector<std::string> masked_columns{};
  std::string computed_on_tokens{};
  std::vector<TableRead> tables{};
};

// The first part has the heading, and the others rows.
struct QueryPart {
  std::optional<Heading> heading{};
  std::string rows{};
};

struct QueryReply {
  std::string rows; // the last ones
  bool truncated = false;
};

using QueryJob = Job<QueryRequest, QueryReply, QueryPart>;

// Sends rows to the host in parts, up to the request's limits.
class RowSender {
public:
  RowSender(const JobContext& context, const QueryRequest& request)
      : context_(context), rows_left_(request.max_rows), max_bytes_(request.max_bytes) {}

  // Returns whether the row was within the limits.
  bool send(std::span<const tables::Value> row);
  QueryReply finish() { return {std::move(part_.rows), truncated_}; }

private:
  const JobContext& context_;
  uint64_t rows_left_;
  uint64_t max_bytes_;
  uint64_t sent_bytes_ = 0;
  bool truncated_ = false;
  QueryPart part_;
};

// Takes one value off the front of a part's rows. Throws Error if there is none.
tables::Value take_value(std::string_view& bytes);

} // namespace assay::sql
