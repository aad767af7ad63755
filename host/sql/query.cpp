#include "sql/query.hpp"

#include "base/text.hpp"
#include "sql/sql_text.hpp"
#include "sql/sqlite/engine.hpp"
#include "tables/cache.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::sql {
namespace {

using tables::Value;

constexpr int64_t largest_exact_integer = int64_t{1} << 53;
constexpr size_t most_columns = 2000; // SQLite's

// Loads what a statement may read of the sources that are no databases.
class Loader {
public:
  Loader(Host& host, Control& control, const Query& query)
      : host_(host), control_(control), query_(query), text_(query.sql),
        describes_(text_.is_pragma() || text_.calls_pragma()),
        reads_all_(describes_ || text_.reads_unnamed_columns()) {}

  std::vector<GivenTable> tables_of(const Source& source) {
    const tables::TableFile file{source.path, ReadingOptions::from(query_.arguments)};
    const auto outlines = host_.state<tables::TableCache>().outline(file, control_);
    std::vector<GivenTable> tables;
    for (uint32_t index = 0; const tables::TableOutline& outline : outlines) {
      GivenTable& table = tables.emplace_back(GivenTable{outline.name, outline.columns});
      if (!outline.error.empty()) {
        table.error = outline.error;
      } else if (outline.columns.empty()) {
        table.error =
            fmt::format("the table `{}` is empty: it has not even a header", outline.name);
      } else if (outline.columns.size() > most_columns) {
        table.error = fmt::format("the table `{}` has {} columns, and SQL takes at most {}; "
                                  "profile_table and filters have no such limit",
                                  outline.name, outline.columns.size(), most_columns);
      } else if (describes_ || text_.mentions(outline.name) ||
                 (outlines.size() == 1 && text_.mentions(source.name))) {
        load(source, {.file = file, .table = index, .version = outline.version}, outline, table);
      }
      ++index;
    }
    return tables;
  }

  // The receipt of a table that the worker says it read.
  Json receipt(const TableRead& read) const {
    Json used = Json::object({{"source", read.source}, {"table", read.table}});
    if (read.rows) {
      used.set("rows", *read.rows);
    }
    const auto found = receipts_.find({read.source, read.table});
    used.update(found != receipts_.end() ? found->second
                                         : Json::object({{"warnings", Json::array()}}));
    return used;
  }

private:
  void load(const Source& source, tables::TableRequest wanted, const tables::TableOutline& outline,
            GivenTable& table) {
    wanted.unmasked = query_.is_policy_rule;
    const bool needs_masked = wanted.unmasked || host_.mask().makes_tokens();
    wanted.columns.emplace();
    for (uint32_t index = 0; const tables::ColumnName& column : outline.columns) {
      if ((reads_all_ || text_.mentions(column.name)) && (!column.masked || needs_masked)) {
        wanted.columns->push_back(index);
      }
      ++index;
    }
    try {
      auto loaded = host_.state<tables::TableCache>().load(wanted, control_);
      receipts_[{source.name, outline.name}] = loaded.receipt.to_json();
      table.data = std::move(loaded);
    } catch (const Error& error) {
      control_.check();
      // The name may be a column's, and then the table's fault does not matter.
      table.error = error.what();
    }
  }

  Host& host_;
  Control& control_;
  const Query& query_;
  SqlText text_;
  bool describes_;
  bool reads_all_;
  std::map<std::pair<std::string, std::string>, Json> receipts_;
};

} // namespace

Answer run_query(Host& host, Control& control, const Query& query, const RowListener& on_row) {
  QueryRequest request{.sql = query.sql,
                       .max_rows = query.max_rows,
                       .max_bytes = query.max_bytes,
                       .is_policy_rule = query.is_policy_rule};
  Loader loader(host, control, query);
  for (const Source& source : query.sources) {
    request.sources.push_back(
        {source, source.is_database ? std::vector<GivenTable>{} : loader.tables_of(source)});
  }

  Answer answer;
  bool is_timed = false;
  std::vector<Value> row;
  const auto accept = [&](const QueryPart& part) {
    if (const std::optional<Heading>& heading = part.heading) {
      answer.columns = heading->columns;
      answer.masked_columns = heading->masked_columns;
      answer.computed_on_tokens = heading->computed_on_tokens;
      for (const TableRead& used : heading->tables) {
        answer.reading.push(loader.receipt(used));
      }
      row.resize(answer.columns.size());
      is_timed = query.time_limit_ms > 0;
      if (is_timed) {
        control.limit_time(query.time_limit_ms);
      }
    }
    for (std::string_view bytes = part.rows; !bytes.empty() && !row.empty(); ++answer.row_count) {
      for (Value& value : row) {
        value = take_value(bytes);
      }
      on_row(answer, row);
    }
  };
  try {
    QueryReply last = host.workers().run(sqlite_query_job, request, control, accept);
    accept({.rows = std::move(last.rows)});
    answer.truncated = last.truncated;
  } catch (const Error& error) {
    if (!is_timed || error.kind() != Error::Kind::timeout) {
      throw;
    }
    throw Error(
        error.kind(),
        fmt::format("the query timed out after {} s; filter or aggregate sooner, check that "
                    "every join has a condition, or have the owner raise "
                    "limits.query_timeout_s",
                    static_cast<double>(query.time_limit_ms) / 1000));
  }
  return answer;
}

Json cell_json(const Value& value) {
  switch (value.kind) {
  case Value::Kind::integer:
    return value.integer > largest_exact_integer || value.integer < -largest_exact_integer
               ? Json(std::to_string(value.integer))
               : Json(value.integer);
  case Value::Kind::real:
    return std::isfinite(value.real)
               ? Json(value.real)
               : Json::object({{"real", value.real > 0 ? "Infinity" : "-Infinity"}});
  case Value::Kind::text:
    return value.text;
  case Value::Kind::blob:
    return Json::object({{"blob", to_hex(value.text)}});
  default:
    return {};
  }
}

Json answer_json(const Host& host, const Answer& answer) {
  Json result = Json::object({{"row_count", answer.row_count},
                              {"truncated", answer.truncated},
                              {"masked_columns", answer.masked_columns},
                              {"reading", answer.reading}});
  if (host.mask().makes_tokens()) {
    result.set("token_columns", answer.masked_columns);
  }
  if (!answer.computed_on_tokens.empty()) {
    result.set("token_note",
               fmt::format("`{}` holds tokens: joins, groups and distinct counts on it are right, "
                           "but order, patterns and comparisons with other text mean nothing",
                           answer.computed_on_tokens));
  }
  return result;
}

} // namespace assay::sql
