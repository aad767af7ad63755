#include "sql/database_reader.hpp"

#include "sql/checked_statement.hpp"
#include "sql/description.hpp"

namespace assay {

struct DatabaseReader::State {
  sql::CheckedStatement select_all(const std::string& table) const {
    return {context,
            sources,
            {},
            "SELECT * FROM " + sql::quote_name(table),
            sql::Masking::for_counting};
  }

  const JobContext& context;
  Json sources;
  std::vector<std::string> tables{};
  std::map<std::pair<std::string, std::string>, std::string> types{};
};

DatabaseReader::DatabaseReader(const JobContext& context, const std::string& path)
    : state_(
          new State{context, Json::array({Json::object(
                                 {{"name", "source"}, {"path", path}, {"is_database", true}})})}) {
  const Json described = sql::describe_database(context, state_->sources.items().front(), {});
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
