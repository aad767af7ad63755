#include "sql/sqlite/database_reader.hpp"

#include "sql/description.hpp"
#include "sql/sqlite/checked_statement.hpp"

namespace assay {

struct DatabaseReader::State {
  sql::CheckedStatement select_all(const std::string& table) const {
    return {context,
            {"SELECT * FROM " + sql::quote_name(table), {{source}}},
            sql::Masking::for_counting};
  }

  const JobContext& context;
  Source source;
  std::vector<std::string> tables{};
  std::map<std::pair<std::string, std::string>, std::string> types{};
};

DatabaseReader::DatabaseReader(const JobContext& context, const std::string& path)
    : state_(new State{context, {"source", path, "", true}}) {
  const Json described =
      sql::describe_database(context, sql::source_for_worker(state_->source), {});
  for (const Json& table : described.items()) {
    state_->tables.push_back(table["name"].text());
    for (const Json& column : table["columns"].items()) {
      state_->types[{table["name"].text(), column["name"].text()}] = column["type"].text();
    }
  }
}

DatabaseReader::~DatabaseReader() = default;

std::vector<std::string> DatabaseReader::tables() const { return state_->tables; }

std::vector<DatabaseReader::Column> DatabaseReader::columns(const std::string& table) {
  const sql::CheckedStatement statement = state_->select_all(table);
  std::vector<Column> columns;
  for (size_t index = 0; const std::string& name : statement.columns()) {
    columns.push_back({name, state_->types[{table, name}],
                       statement.flow().results[index++].extent == sql::Mark::Extent::whole});
  }
  return columns;
}

void DatabaseReader::scan(const std::string& table, const SqlRowListener& on_row) {
  state_->select_all(table).run([&](std::span<const tables::Value> row) {
    on_row(row);
    return true;
  });
}

} // namespace assay
