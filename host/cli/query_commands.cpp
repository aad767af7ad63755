#include "base/text.hpp"
#include "cli/cell_text.hpp"
#include "cli/command.hpp"
#include "cli/source_operands.hpp"
#include "export/export.hpp"
#include "sql/query.hpp"
#include "tables/receipt.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace assay {
namespace {

using tables::Value;

// Columns are aligned within this many rows, so that the rest can stream.
constexpr uint64_t rows_aligned_at_once = 4096;

class RowWriter {
public:
  explicit RowWriter(const Invocation& invocation)
      : host_(invocation.host), terminal_(invocation.terminal), format_(invocation.format),
        is_exact_(invocation["exact"].is_true()) {}

  void write(const sql::Answer& answer, sql::Row row) {
    if (answer.row_count == 0) {
      begin(answer.columns, row);
    }
    if (format_ == "csv") {
      write_csv(with_booleans_spelled(answer, row));
    } else if (format_ == "text") {
      add_to_grid(with_booleans_spelled(answer, row));
      if ((answer.row_count + 1) % rows_aligned_at_once == 0) {
        std::exchange(grid_, {}).write(terminal_);
      }
    } else if (format_ == "json") {
      Json cells = Json::array();
      for (const Value& value : row) {
        cells.push(sql::cell_json(value, answer.types[cells.items().size()]));
      }
      terminal_.write((answer.row_count == 0 ? "\n    " : ",\n    ") + cells.dump());
    } else {
      for (size_t index = 0; index < row.size(); ++index) {
        record_.members()[index].value = sql::cell_json(row[index], answer.types[index]);
      }
      terminal_.write(record_.dump() + '\n');
    }
  }

  void finish(const sql::Answer& answer) {
    if (answer.row_count == 0) {
      begin(answer.columns, {});
    }
    grid_.write(terminal_);
    if (guarded_ > 0) {
      terminal_.complain(fmt::format("warning: {} that a spreadsheet would run as a formula got a "
                                     "leading '; --exact leaves it out",
                                     counted(guarded_, "cell")));
    }
    if (format_ == "json") {
      terminal_.write("\n  ]," + sql::answer_json(host_, answer).dump_pretty().substr(1) + '\n');
    }
  }

private:
  sql::Row with_booleans_spelled(const sql::Answer& answer, sql::Row row) {
    spelled_.assign(row.begin(), row.end());
    for (size_t index = 0; index < row.size(); ++index) {
      if (answer.types[index].type == tables::ColumnType::boolean && !row[index].is_null()) {
        spelled_[index] = Value::of(std::string_view(row[index].integer != 0 ? "true" : "false"));
      }
    }
    return spelled_;
  }

  void begin(const std::vector<std::string>& columns, sql::Row first) {
    std::vector<Value> names;
    std::vector<Grid::Cell> heading;
    for (const std::string& name : columns) {
      heading.push_back({name, Style::bold, !first.empty() && first[names.size()].is_number()});
      names.push_back(Value::of(name));
    }
    if (format_ == "csv") {
      write_csv(names);
    } else if (format_ == "text") {
      grid_.add(std::move(heading));
    } else if (format_ == "json") {
      terminal_.write(fmt::format("{{\n  \"columns\": {},\n  \"rows\": [", Json(columns).dump()));
    } else {
      for (const std::string& key : exporting::unique_names(columns)) {
        record_.set(key, nullptr);
      }
    }
  }

  void write_csv(sql::Row row) {
    line_.clear();
    for (const Value& value : row) {
      line_ += &value == row.data() ? "" : ",";
      guarded_ += append_csv(line_, value, is_exact_) ? 1 : 0;
    }
    // Readers skip an empty line, and the row would be lost.
    line_ += line_.empty() ? "\"\"\n" : "\n";
    terminal_.write(line_);
  }

  void add_to_grid(sql::Row row) {
    std::vector<Grid::Cell> cells;
    for (const Value& value : row) {
      cells.push_back(value.is_null()
                          ? Grid::Cell{"NULL", Style::faint}
                          : Grid::Cell{cell_text(value), Style::plain, value.is_number()});
    }
    grid_.add(std::move(cells));
  }

  const Host& host_;
  Terminal& terminal_;
  std::string_view format_;
  bool is_exact_;
  uint64_t guarded_ = 0;
  Grid grid_;
  Json record_ = Json::object();
  std::string line_;
  std::vector<Value> spelled_;
};

sql::Answer print(Invocation& invocation, const sql::Query& query) {
  RowWriter writer(invocation);
  sql::Answer answer =
      sql::run_query(invocation.host, invocation.control, query,
                     [&](const sql::Answer& so_far, sql::Row row) { writer.write(so_far, row); });
  writer.finish(answer);
  return answer;
}

sql::Answer save(Invocation& invocation, const sql::Query& query) {
  const std::string& typed = invocation["output"].text();
  if (typed == "-") {
    fail("--output names a file; leave it out to write to standard output");
  }
  exporting::Export done =
      exporting::export_query(invocation.host, invocation.control, query,
                              {invocation.resolve(typed, Access::output),
                               invocation["overwrite"].is_true(), invocation["exact"].is_true()});
  Terminal& terminal = invocation.terminal;
  if (invocation.format == "json") {
    terminal.write_json(done.to_json(invocation.host));
  } else {
    terminal.line("{}: wrote {}", printable(typed), counted(done.answer.row_count, "row"));
  }
  const tables::Receipt receipt{.table = typed, .warnings = std::move(done.warnings)};
  for (const std::string& line : tables::warning_lines(Json::array({receipt.to_json()}))) {
    terminal.complain("warning: " + line);
  }
  return std::move(done.answer);
}

Exit query(Invocation& invocation) {
  sql::Query query{invocation["sql"].text(), sources_of(invocation, invocation["files"].strings()),
                   invocation["dialect"].text()};
  if (!invocation["max_rows"].is_null()) {
    query.max_rows = invocation["max_rows"].count();
  }
  const sql::Answer answer =
      invocation.values.has("output") ? save(invocation, query) : print(invocation, query);

  Terminal& terminal = invocation.terminal;
  for (const std::string& line : tables::warning_lines(sql::reading_json(answer))) {
    terminal.complain("warning: " + line);
  }
  if (answer.truncated) {
    terminal.complain("there are more rows than --max-rows allows");
  }
  return answer.truncated ? Exit::incomplete : Exit::clean;
}

} // namespace

void add_query_commands(std::vector<Command>& commands) {
  commands.push_back(
      {.name = "query",
       .summary = "Run read-only SQL over files, databases and servers",
       .examples = "  assay query 'SELECT country, count(*) FROM orders GROUP BY 1' orders.csv\n"
                   "  assay query 'SELECT * FROM orders JOIN products USING (sku)' orders.csv "
                   "shop.db -o joined.xlsx",
       .operands = {{{.name = "sql", .description = "One statement that reads", .required = true}},
                    {{.name = "files",
                      .type = Field::Type::strings,
                      .description = "Each is [NAME=]PATH: a file, folder, pattern or connection, "
                                     "or - (the table `stdin`)",
                      .required = true},
                     {Access::tables}}},
       .flags = with_source_flags(
           {{{.name = "max_rows",
              .type = Field::Type::integer,
              .description = "Stop after this many rows",
              .minimum = 1}},
            {sql::dialect_field()},
            {{.name = "output",
              .description =
                  "Write a .csv, .tsv, .json, .jsonl, .md, .html, .xlsx or .parquet file"},
             {Access::output},
             'o'},
            {{.name = "overwrite",
              .type = Field::Type::boolean,
              .description = "Replace that file if it exists"}},
            {{.name = "exact",
              .type = Field::Type::boolean,
              .description = "In CSV, put no ' before text that looks like a formula"}}}),
       .run = query,
       .formats = {"text", "json", "jsonl", "csv"}});
}

} // namespace assay
