// What an engine in a worker is asked, and the form in which its rows travel.
#pragma once

#include "sources/source.hpp"
#include "tables/cache.hpp"
#include "tables/value.hpp"
#include "workers/job.hpp"

#include <set>
#include <span>

namespace assay::sql {

// A table of a source that the host reads for the engine.
struct GivenTable {
  std::string name;
  std::vector<tables::ColumnName> columns{};
  std::string error{};                       // why it cannot be read
  std::optional<tables::LoadedTable> data{}; // if the statement may read it
  bool is_only = false;                      // see SourceTable
};

struct GivenSource {
  Source source;
  std::vector<GivenTable> tables{}; // none for a database that the engine reads in place
};

// All that a statement may call a table, in lower case: its name and, if it is a file's only one,
// the name of its source and of the file.
std::set<std::string> names_of(const Source& source, const GivenTable& table);

struct QueryRequest {
  std::string sql;
  std::vector<GivenSource> sources{};
  uint64_t max_rows = UINT64_MAX;
  uint64_t max_bytes = UINT64_MAX;
  bool is_policy_rule = false;
  bool only_compiles = false;   // the heading is all that is wanted
  bool has_all_columns = false; // of all tables, and not only those that the statement names
  std::string spill_folder{};
};

struct TableRead {
  std::string source;
  std::string table;
  std::optional<uint64_t> rows{}; // of a small database's table
};

// A date, time or duration is ISO text, a boolean 1 or 0, and a list or struct JSON text.
struct ResultType {
  tables::ColumnType type =
      tables::ColumnType::empty; // as from SQLite, whose values have their own
  uint32_t precision = 0;        // of an exact decimal
  uint32_t scale = 0;
  bool has_zone = false;
};

struct Heading {
  std::vector<std::string> columns;
  std::vector<std::string> masked_columns{};
  std::vector<TableRead> tables{};
  std::vector<ResultType> types{};
  std::vector<std::string> token_columns{};
};

// The heading comes before any rows. It may come again, and then replaces the earlier one.
struct QueryPart {
  std::optional<Heading> heading{};
  std::string rows{};
};

struct QueryReply {
  // What the engine lacks to answer.
  enum class Need : uint8_t { nothing, all_columns, spill_folder };

  std::string rows{}; // the last ones
  bool truncated = false;
  std::vector<tables::Warning> warnings{}; // about the statement
  uint64_t masked_spans = 0;               // in tables that were read in place
  Need need = Need::nothing;
};
constexpr QueryReply::Need last_of(QueryReply::Need) { return QueryReply::Need::spill_folder; }

// Every refusal of a statement starts with the same word, which clients look for.
[[noreturn]] void refuse_statement(std::string_view reason);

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

void append_value(std::string& bytes, const tables::Value& value);
// Takes one value off the front of a part's rows. Throws Error if there is none.
tables::Value take_value(std::string_view& bytes);

} // namespace assay::sql
