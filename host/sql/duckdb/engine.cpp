#include "sql/duckdb/engine.hpp"

#include "base/text.hpp"
#include "sql/duckdb/group_keys.hpp"
#include "sql/duckdb/lineage.hpp"
#include "sql/duckdb/mask_rules.hpp"
#include "sql/duckdb/messages.hpp"
#include "sql/duckdb/number_types.hpp"
#include "sql/duckdb/pitfalls.hpp"
#include "sql/duckdb/results.hpp"
#include "sql/duckdb/rewrites.hpp"
#include "sql/duckdb/statement.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

using tables::Value;

// A statement can be run again with other types only while none of its rows has been sent.
constexpr uint64_t rows_held_back = 16384;
// Each mends one literal or call, or widens the types.
constexpr int most_attempts = 200;

// What may change from one attempt to the next.
struct AttemptSettings {
  std::string sql;
  NumberTypes numbers{};
  bool has_enums = true;
};

// One attempt at a statement.
class Attempt {
public:
  Attempt(JobContext& context, const QueryRequest& request, AttemptSettings& approach)
      : context_(context), request_(request), approach_(approach), text_(approach.sql),
        scope_(request, text_, approach.numbers), connection_(context, request.spill_folder) {}

  // Nothing if the approach has been changed, and must be tried.
  std::optional<QueryReply> run() {
    try {
      return answer();
    } catch (const DuckDbError& error) {
      return recover(error);
    }
  }

private:
  std::optional<QueryReply> answer() {
    approach_.has_enums = approach_.has_enums && scope_.try_enums();
    scope_.create_views(connection_);
    Prepared statement = prepare_reading(connection_, text_);
    const std::string query = query_of(text_);
    const std::optional<Plan> plan = Plan::of(connection_, query);
    if (approach_.has_enums && !(plan && only_groups_and_sorts_enums(*plan))) {
      approach_.has_enums = false;
      return std::nullopt;
    }
    std::vector<tables::Warning> warnings;
    if (plan) {
      require_known_functions(*plan);
      if (needs_unloaded_columns(*plan)) {
        return QueryReply{.need = QueryReply::Need::all_columns};
      }
      enforce_masks(*plan, scope_, text_, context_.mask());
      if (is_rewritten(with_exact_literal(text_, *plan))) {
        return std::nullopt;
      }
      warnings = find_pitfalls(*plan, scope_, text_);
      const NumberTypes numbers = number_types_for(*plan, approach_.numbers);
      if (std::exchange(approach_.numbers, numbers) != numbers) {
        return std::nullopt;
      }
    } else {
      discard_instance();
    }
    scope_.forbids_masked_columns = !plan;
    const Results results(connection_, std::move(statement), query,
                          approach_.numbers.extra_scale > 0);
    const size_t width = results.columns().size();
    hidden_ = request_.is_policy_rule ? personal_results(plan ? &*plan : nullptr, scope_, width)
                                      : std::vector<bool>(width);
    context_.send_part(QueryPart{heading_of(results)});
    QueryReply reply =
        request_.only_compiles ? QueryReply{} : send_rows(results, !plan || may_overflow(*plan));
    reply.warnings = std::move(warnings);
    warn_of_floating_point(reply.warnings);
    return reply;
  }

  bool is_rewritten(std::optional<std::string> sql) {
    if (sql) {
      approach_.sql = std::move(*sql);
    }
    return sql.has_value();
  }

  Heading heading_of(const Results& results) const {
    Heading heading;
    std::ranges::transform(results.columns(), std::back_inserter(heading.columns),
                           &ResultColumn::name);
    name_as_written(heading.columns, SqlText(request_.sql));
    for (size_t index = 0; index < hidden_.size(); ++index) {
      const ResultColumn& column = results.columns()[index];
      heading.types.push_back(hidden_[index] ? ResultType{tables::ColumnType::text} : column.type);
      if (hidden_[index] || column.alias == token_alias || column.alias == masked_alias) {
        heading.masked_columns.push_back(heading.columns[index]);
      }
      if (column.alias == token_alias) {
        heading.token_columns.push_back(heading.columns[index]);
      }
    }
    for (const ScopeTable& table : scope_.tables()) {
      if (table.is_bound) {
        heading.tables.push_back({table.source.source.name, table.given.name});
      }
    }
    return heading;
  }

  QueryReply send_rows(const Results& results, bool may_fail_later) {
    Cursor cursor = results.run();
    std::deque<Chunk> held;
    bool has_ended = false;
    uint64_t rows = 0;
    const auto fetch = [&] {
      std::optional<Chunk> chunk = has_ended ? std::nullopt : cursor.fetch();
      has_ended = !chunk;
      rows += chunk ? DUCKDB(data_chunk_get_size)(chunk->get()) : 0;
      return chunk;
    };
    while (rows <= std::min(request_.max_rows, rows_held_back) && !has_ended) {
      if (auto chunk = fetch()) {
        held.push_back(std::move(*chunk));
      }
    }
    // A long result is run through once, to see that its types hold to the end.
    if (may_fail_later && !has_ended && rows <= request_.max_rows) {
      held.clear();
      while (rows <= request_.max_rows && fetch()) {
      }
      cursor = results.run();
      has_ended = false;
    }

    has_sent_rows_ = true;
    RowSender sender(context_, request_);
    const auto send = [&](const Chunk& chunk) {
      return results.read(chunk, [&](std::span<Value> row) {
        for (size_t index = 0; request_.is_policy_rule && index < row.size(); ++index) {
          row[index] = hidden_[index] ? Value::of(Mask::placeholder) : row[index];
        }
        return sender.send(row);
      });
    };
    for (bool wants_more = std::ranges::all_of(held, send); wants_more;) {
      const std::optional<Chunk> chunk = fetch();
      wants_more = chunk && send(*chunk);
    }
    return sender.finish();
  }

  void warn_of_floating_point(std::vector<tables::Warning>& warnings) const {
    if (approach_.numbers.width == Width::floating && has_narrow_decimals()) {
      warnings.push_back({"sql.floating-point",
                          "exact decimals do not fit this computation, so floating point was used",
                          "rely on the first 15 digits, and round the result"});
    }
  }

  bool has_narrow_decimals() const {
    return std::ranges::any_of(scope_.columns(), [](const ScopeColumn* column) {
      return column->data != nullptr && sql_type(column->data->info()).id == DUCKDB_TYPE_DECIMAL;
    });
  }

  std::optional<QueryReply> recover(const DuckDbError& error) {
    const std::string message = error.what();
    const auto mentions = [&](std::string_view word) {
      return message.substr(0, message.find('\n')).find(word) != std::string::npos;
    };
    if (!has_sent_rows_ && std::exchange(approach_.has_enums, false)) {
      return std::nullopt;
    }
    const ScopeColumn* forbidden = scope_.forbidden_column;
    if (!request_.has_all_columns && !has_sent_rows_ &&
        (mentions(unloaded_alias) || (forbidden != nullptr && forbidden->data == nullptr) ||
         is_unloaded(missing_table(error)))) {
      return QueryReply{.need = QueryReply::Need::all_columns};
    }
    if (forbidden != nullptr) {
      refuse("Refused: {}. Assay cannot tell how this statement uses it; leave the column out or, "
             "in a PIVOT, list the values with IN (...)",
             context_.mask().explain(forbidden->name));
    }
    if (error.category() == "Out of Memory") {
      return run_out_of_memory();
    }
    for (const char* alias : {token_alias, masked_alias}) {
      if (error.category() == "Binder" && names_type(message, alias)) {
        refuse_use(alias, "", scope_, text_, context_.mask());
      }
    }
    if (is_rewritten(with_missing_aggregate(text_, error)) ||
        is_rewritten(with_empty_column_as_date(text_, error, scope_))) {
      return std::nullopt;
    }
    const bool is_no_number = mentions("convert string") && message.find_first_of("0123456789") !=
                                                                message.find_first_of("'\"") + 1;
    const bool is_about_width = error.category() == "Binder"
                                    ? mentions("DECIMAL") && error.detail("call").empty()
                                    : (mentions("DECIMAL") || mentions("INT32")) && !is_no_number;
    if (Width& width = approach_.numbers.width;
        (is_about_width || error.category() == "Out of Range") && width != Width::floating &&
        !has_sent_rows_) {
      width = width == Width::narrow ? Width::wide : Width::floating;
      return std::nullopt;
    }
    if (request_.is_policy_rule && !context_.mask().empty() && !hidden_.empty()) {
      fail("the query failed on a row, and DuckDB's reason may quote a masked value; run assay "
           "check with --no-mask to see it");
    }
    explain(error, scope_, text_);
  }

  // As in "upper(token)" or "of type masked", and not a column or function of that name.
  bool names_type(const std::string& message, std::string_view alias) const {
    const SqlText words(message.substr(0, message.find('\n')));
    return std::ranges::any_of(
               scope_.columns(),
               [&](const ScopeColumn* column) { return column->has_alias(alias); }) &&
           (words.count(alias) > 0 || std::ranges::any_of(words.tokens(), [&](const Token& token) {
              return token.kind == Token::Kind::string && SqlText(token.value).count(alias) > 0;
            }));
  }

  bool is_unloaded(const std::optional<std::string>& name) const {
    return name && std::ranges::any_of(scope_.tables_named(*name), [](const ScopeTable* table) {
             return !table->data && table->given.error.empty();
           });
  }

  QueryReply run_out_of_memory() const {
    if (has_sent_rows_ || !request_.spill_folder.empty()) {
      fail("the statement needs more memory than a worker has, even with the temporary folder; "
           "select fewer columns or rows, or have the owner raise limits.worker_memory_mb");
    }
    discard_instance();
    return {.need = QueryReply::Need::spill_folder};
  }

  JobContext& context_;
  const QueryRequest& request_;
  AttemptSettings& approach_;
  SqlText text_;
  Scope scope_;
  Connection connection_;
  std::vector<bool> hidden_; // by result column, once the statement is bound
  bool has_sent_rows_ = false;
};

QueryReply query(JobContext& context, const QueryRequest& request) {
  if (request.sql.find('\0') != std::string::npos || !is_utf8(request.sql)) {
    fail("the statement holds a NUL character or is not UTF-8; write chr(0) for a NUL");
  }
  AttemptSettings approach{with_json_picks_bracketed(SqlText(request.sql))};
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (auto reply = Attempt(context, request, approach).run()) {
      return std::move(*reply);
    }
  }
  fail("SQL error: too many of the statement's values are compared with ones of another type; CAST "
       "them");
}

Nothing start(JobContext& context, const Nothing&) {
  const Connection connection(context);
  return {};
}

} // namespace
} // namespace assay::sql::duckdb

namespace assay::sql {

const QueryJob duckdb_query_job{"duckdb_query", duckdb::query};
const Job<Nothing, Nothing> duckdb_start_job{"duckdb_start", duckdb::start};

} // namespace assay::sql
