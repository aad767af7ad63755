#include "sql/query.hpp"

#include "base/text.hpp"
#include "os/scratch_folder.hpp"
#include "sql/duckdb/engine.hpp"
#include "sql/loader.hpp"
#include "sql/server_query.hpp"
#include "sql/sqlite/engine.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>

namespace assay::sql {
namespace {

using tables::Value;

constexpr int64_t largest_exact_integer = int64_t{1} << 53;
// To see whether a statement compiles, the types of the first rows will do.
constexpr uint64_t rows_to_compile = 1000;

// The workers that run DuckDB.
class Engines {
public:
  explicit Engines(Host& host)
      : pool(host.policy(), host.catalog(), host.gate(), {}, nullptr, WorkerRole::engine) {}

  // The first one takes a while to start, which the reading of files can hide.
  std::future<Nothing> start(Control& control) {
    if (is_started_.exchange(true)) {
      return {};
    }
    return std::async(std::launch::async, [&] { return pool.run(duckdb_start_job, {}, control); });
  }

  WorkerPool pool;

private:
  std::atomic<bool> is_started_ = false;
};

// One statement in one dialect.
class Execution {
public:
  Execution(Host& host, Control& control, const Query& query, Dialect dialect,
            const RowListener& on_row)
      : host_(host), control_(control), query_(query),
        on_row_(on_row), answer_{dialect, std::string(name_of(dialect))},
        request_{.sql = query.sql,
                 .max_rows = query.max_rows,
                 .max_bytes = query.max_bytes,
                 .is_policy_rule = query.is_policy_rule} {}

  Answer run() {
    QueryReply reply = ask({answer_.dialect});
    accept({.rows = std::move(reply.rows)});
    answer_.truncated = reply.truncated;
    if (!reply.warnings.empty() && answer_.reading.empty()) {
      answer_.reading.push_back({.table = "the statement"});
    }
    if (!answer_.reading.empty()) {
      answer_.reading.front().masked_spans += reply.masked_spans;
    }
    for (tables::Warning& warning : reply.warnings) {
      answer_.reading.front().warnings.push_back(std::move(warning));
    }
    return std::move(answer_);
  }

  // Why the statement does not compile, or nothing.
  std::optional<std::string> compile() {
    request_.only_compiles = true;
    try {
      ask({.dialect = answer_.dialect, .row_limit = rows_to_compile});
      return std::nullopt;
    } catch (const Error& error) {
      control_.check();
      return error.what();
    }
  }

  bool has_reached_the_engine() const { return !request_.sources.empty(); }
  bool has_compiled() const { return has_compiled_; }

private:
  QueryReply ask(Loading loading) {
    const auto on_part = [&](const QueryPart& part) { accept(part); };
    if (loading.dialect == Dialect::sqlite) {
      request_.sources = load_sources(host_, control_, query_, loading);
      return host_.workers().run(sqlite_query_job, request_, control_, on_part);
    }
    Engines& engines = host_.state<Engines>();
    std::future<Nothing> started = engines.start(control_);
    request_.sources = load_sources(host_, control_, query_, loading);
    started = {};
    QueryReply reply = engines.pool.run(duckdb_query_job, request_, control_, on_part);
    if (reply.need == QueryReply::Need::all_columns) {
      loading.all_columns = request_.has_all_columns = true;
      request_.sources = load_sources(host_, control_, query_, loading);
      reply = engines.pool.run(duckdb_query_job, request_, control_, on_part);
    }
    if (reply.need == QueryReply::Need::spill_folder) {
      const os::ScratchFolder folder;
      request_.spill_folder = folder.path();
      Worker worker(start_worker_process(), host_.policy(), host_.catalog(), {}, WorkerRole::engine,
                    folder.path());
      reply = worker.run(duckdb_query_job, request_, control_, on_part);
    }
    if (reply.need != QueryReply::Need::nothing) {
      fail("the statement reads a column that could not be loaded; try --dialect sqlite");
    }
    return reply;
  }

  void accept(const QueryPart& part) {
    if (part.heading) {
      take_heading(*part.heading);
    }
    for (std::string_view bytes = part.rows; !bytes.empty() && !row_.empty(); ++answer_.row_count) {
      for (Value& value : row_) {
        value = take_value(bytes);
      }
      on_row_(answer_, row_);
    }
  }

  void take_heading(const Heading& heading) {
    answer_.columns = heading.columns;
    answer_.types = heading.types;
    answer_.types.resize(heading.columns.size());
    answer_.masked_columns = heading.masked_columns;
    answer_.token_columns =
        answer_.dialect == Dialect::sqlite ? heading.masked_columns : heading.token_columns;
    answer_.reading = receipts_of(heading.tables);
    row_.resize(heading.columns.size());
    if (!std::exchange(has_compiled_, true) && query_.time_limit_ms > 0 &&
        !request_.only_compiles) {
      control_.limit_time(query_.time_limit_ms);
    }
  }

  std::vector<tables::Receipt> receipts_of(const std::vector<TableRead>& tables) const {
    std::map<std::pair<std::string, std::string>, const tables::Receipt*> loaded;
    for (const auto& [source, given] : request_.sources) {
      for (const GivenTable& table : given) {
        loaded[{source.name, table.name}] = table.data ? &table.data->receipt : nullptr;
      }
    }
    std::vector<tables::Receipt> receipts;
    for (const TableRead& read : tables) {
      const tables::Receipt* found = loaded[{read.source, read.table}];
      receipts.push_back(
          found != nullptr ? *found : tables::Receipt{.table = read.table, .rows = read.rows});
      receipts.back().source = read.source;
    }
    return receipts;
  }

  Host& host_;
  Control& control_;
  const Query& query_;
  const RowListener& on_row_;
  Answer answer_;
  QueryRequest request_;
  std::vector<Value> row_;
  bool has_compiled_ = false;
};

} // namespace

Answer run_query(Host& host, Control& control, const Query& query, const RowListener& on_row) {
  const Dialect dialect = dialect_for(host.policy(), query.sources, query.dialect);
  if (dialect == Dialect::server) {
    return ask_server(host, control, query, on_row);
  }
  Execution execution(host, control, query, dialect, on_row);
  try {
    return execution.run();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::timeout && execution.has_compiled() &&
        query.time_limit_ms > 0) {
      throw Error(
          error.kind(),
          fmt::format("the query timed out after {} s; filter or aggregate sooner, check that "
                      "every join has a condition, or have the owner raise limits.query_timeout_s",
                      static_cast<double>(query.time_limit_ms) / 1000));
    }
    const Dialect other = dialect == Dialect::duckdb ? Dialect::sqlite : Dialect::duckdb;
    if (error.kind() != Error::Kind::failed || !execution.has_reached_the_engine() ||
        execution.has_compiled() || std::ranges::any_of(query.sources, &Source::is_server) ||
        Execution(host, control, query, other, on_row).compile()) {
      throw;
    }
    fail("{}. The dialect here is {}; the statement would compile with {} {}", error.what(),
         name_of(dialect),
         host.serves_client() || query.is_policy_rule ? "`dialect` set to" : "--dialect",
         name_of(other));
  }
}

std::optional<std::string> syntax_fault(Host& host, Control& control, const std::string& sql,
                                        const std::string& dialect) {
  const Query query{.sql = sql, .sources = {}};
  const std::string& named = dialect.empty() ? host.policy()["sql.dialect"].text() : dialect;
  std::optional<std::string> fault;
  for (const Dialect tried : {Dialect::sqlite, Dialect::duckdb}) {
    if (named == name_of(tried) || named == "auto") {
      fault = Execution(host, control, query, tried, {}).compile();
      if (!fault || fault->starts_with("no such ")) {
        return std::nullopt;
      }
    }
  }
  return fault;
}

Json cell_json(const Value& value, const ResultType& type) {
  switch (value.kind) {
  case Value::Kind::integer:
    if (type.type == tables::ColumnType::boolean) {
      return value.integer != 0;
    }
    return value.integer > largest_exact_integer || value.integer < -largest_exact_integer
               ? Json(std::to_string(value.integer))
               : Json(value.integer);
  case Value::Kind::decimal:
    return std::abs(value.real) >= static_cast<double>(largest_exact_integer)
               ? Json(value.text)
               : Json::number(std::string(value.text));
  case Value::Kind::real:
    return std::isfinite(value.real) ? Json(value.real)
                                     : Json::object({{"real", std::isnan(value.real) ? "NaN"
                                                              : value.real > 0       ? "Infinity"
                                                                               : "-Infinity"}});
  case Value::Kind::text:
    return value.text;
  case Value::Kind::blob:
    return Json::object({{"blob", to_hex(value.text)}});
  default:
    return {};
  }
}

Json reading_json(const Answer& answer) {
  Json reading = Json::array();
  for (const tables::Receipt& receipt : answer.reading) {
    reading.push(receipt.to_json());
  }
  return reading;
}

Json answer_json(const Host& host, const Answer& answer) {
  Json result = Json::object({{"row_count", answer.row_count},
                              {"truncated", answer.truncated},
                              {"dialect", answer.dialect_name},
                              {"masked_columns", answer.masked_columns},
                              {"reading", reading_json(answer)}});
  if (host.mask().makes_tokens()) {
    result.set("token_columns", answer.token_columns);
  }
  return result;
}

} // namespace assay::sql
