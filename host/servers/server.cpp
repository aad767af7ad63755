#include "servers/server.hpp"

#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "servers/session.hpp"
#include "servers/table_plan.hpp"
#include "tables/stored.hpp"
#include "workers/host.hpp"
#include "workers/server_workers.hpp"

#include <algorithm>

namespace assay::servers {
namespace {

using Kind = sdk::DataType::Kind;
using tables::Value;

struct RunRequest {
  Statement statement;
  uint64_t max_rows = UINT64_MAX;
  uint64_t max_bytes = UINT64_MAX;
};

struct Rows {
  Session::Columns columns{};
  std::vector<std::optional<std::string>> cells{}; // row by row
};

// Thrown to stop a statement.
struct EnoughRows {};

// As DuckDB's results have it.
std::string spelled(const sdk::DataType& type, std::string_view stored) {
  if (type.width == 0) {
    return std::string(stored);
  }
  if (const std::string_view word = tables::infinity_in(type, stored); !word.empty()) {
    return std::string(word);
  }
  std::string text;
  sdk::spell(type, stored, text);
  if (type.kind == Kind::timestamp) {
    text[text.find('T')] = ' ';
    if (text.ends_with('Z')) {
      text.replace(text.size() - 1, 1, "+00");
    }
  }
  return text;
}

// Returns whether rows were left out.
bool run_statement(JobContext& context, const RunRequest& request) {
  Rows part;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  bool is_cut = false;
  try {
    Session::of(context).run(request.statement, part.columns, [&](const TypedBatch& batch) {
      for (size_t row = 0; row < batch.rows; ++row) {
        if (rows++ == request.max_rows || bytes >= request.max_bytes) {
          throw EnoughRows{};
        }
        for (const sdk::ColumnView& column : batch.columns) {
          const std::optional<std::string_view> stored = column[row];
          part.cells.push_back(stored ? std::optional(spelled(column.type, *stored))
                                      : std::nullopt);
          bytes += stored.value_or("").size() + 1;
        }
      }
      context.send_part(part);
      part.cells.clear();
    });
  } catch (const EnoughRows&) {
    is_cut = true;
  }
  context.send_part(part);
  return is_cut;
}

// A name that is itself personal data cannot be shown, so its table is not offered.
std::vector<sdk::ServerTable> list_tables(JobContext& context, const Nothing& /*request*/) {
  const Mask mask = mask_of(context);
  std::vector<sdk::ServerTable> tables = Session::of(context).tables();
  std::erase_if(tables, [&](const sdk::ServerTable& table) {
    return without_spans(mask, table.name) != table.name;
  });
  std::ranges::sort(tables, {}, &sdk::ServerTable::name);
  return tables;
}

const Job<RunRequest, bool, Rows> run_job{"server statement", run_statement};
const Job tables_job{"server tables", list_tables};

template <typename Number> std::optional<Number> parsed(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

Value value_of(const sdk::ServerColumn& column, std::string_view text) {
  const bool is_number = (column.flags & ASSAY_COLUMN_IS_NUMBER) != 0;
  switch (is_number ? Kind::decimal : column.field.type.kind) {
  case Kind::boolean:
    return Value::of(int64_t{text == "true" ? 1 : 0});
  case Kind::integer:
  case Kind::unsigned_integer:
    if (const auto whole = parsed<int64_t>(text)) {
      return Value::of(*whole);
    }
    return Value::decimal(text);
  case Kind::decimal:
    if (text.find_first_not_of("-.0123456789") == std::string_view::npos) {
      return Value::decimal(text);
    }
    [[fallthrough]];
  case Kind::real:
    return Value::of(parsed<double>(text).value_or(NAN));
  case Kind::binary:
    return {.kind = Value::Kind::blob, .text = text};
  default:
    return Value::of(text);
  }
}

} // namespace

Server::Server(Host& host, Control& control, std::string connection)
    : host_(host), control_(control), connection_(std::move(connection)),
      dialect_(host.catalog(), connection_named(host, connection_)) {}

std::vector<sdk::ServerTable> Server::tables() {
  return server_workers(host_, connection_).run(tables_job, {}, control_);
}

tables::TableOutline Server::outline(const tables::TableOutline& listed) {
  control_.note_read(connection_, listed.name);
  return server_workers(host_, connection_).run(outline_job, listed, control_);
}

Examined Server::examine(const std::string& sql) {
  if (sql.find('\0') != std::string::npos || !is_utf8(sql)) {
    fail("the statement holds a NUL character or is not UTF-8; remove that");
  }
  Examined found = server_workers(host_, connection_).run(examine_job, sql, control_);
  for (const std::string& table : found.tables) {
    control_.note_read(connection_, table);
  }
  return found;
}

void Server::run(const std::string& sql, const RowListener& on_row) {
  run(
      sql, {}, [](const std::vector<sdk::ServerColumn>&) {}, on_row);
}

bool Server::run(const std::string& sql, const Limits& limits, const ColumnListener& on_columns,
                 const RowListener& on_row) {
  const RunRequest request{{sql, limits.time_ms, limits.is_open}, limits.rows, limits.bytes};
  bool has_begun = false;
  std::vector<Value> row;
  return server_workers(host_, connection_).run(run_job, request, control_, [&](const Rows& part) {
    if (part.columns.empty()) {
      fail("{}: the statement selects no column; name one", connection_);
    }
    if (!std::exchange(has_begun, true)) {
      on_columns(part.columns);
    }
    for (const std::optional<std::string>& cell : part.cells) {
      row.push_back(cell ? value_of(part.columns[row.size()], *cell) : Value{});
      if (row.size() == part.columns.size()) {
        on_row(row);
        row.clear();
      }
    }
    row.clear();
  });
}

} // namespace assay::servers
