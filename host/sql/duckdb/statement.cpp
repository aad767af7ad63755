#include "sql/duckdb/statement.hpp"

#include "base/text.hpp"
#include "sql/duckdb/scan.hpp"
#include "sql/query_job.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>

namespace assay::sql::duckdb {
namespace {

constexpr std::string_view only_reading = "only reading is allowed: one SELECT, WITH, FROM, "
                                          "VALUES, PIVOT, DESCRIBE, SUMMARIZE or EXPLAIN";

size_t size_without_semicolons(const SqlText& text) {
  size_t size = text.size();
  while (text[size - 1].is(";")) {
    --size;
  }
  return size;
}

// The first of these keywords or symbols from `at` on that is in no further parenthesis, or the
// end.
size_t find_outer(const SqlText& text, size_t at, std::initializer_list<std::string_view> words) {
  while (at < text.size() &&
         std::ranges::none_of(words, [&](auto word) { return text[at].is(word); })) {
    at = text[at].is("(") ? text.closing(at) : at + 1;
  }
  return std::min(at, text.size());
}

// A write to a view fails to bind, with a message about views that would only mislead.
bool is_select(const Connection& connection, const std::string& sql) {
  return connection.call("json_serialize_sql", sql).find("Only SELECT statements") ==
         std::string::npos;
}

Prepared prepare_query(const Connection& connection, const SqlText& text) {
  Owned<duckdb_extracted_statements> parts(DUCKDB(destroy_extracted));
  const idx_t count =
      DUCKDB(extract_statements)(connection.handle(), text.text().c_str(), parts.address());
  if (const char* problem = DUCKDB(extract_statements_error)(parts.get())) {
    if (text.starts_as_a_write()) {
      refuse_statement(only_reading);
    }
    throw DuckDbError(problem);
  }
  if (count == 0) {
    fail("the statement is empty; write one SELECT");
  }
  if (count > 1 && text.count(";") > text.size() - size_without_semicolons(text)) {
    refuse_statement("only one statement is allowed at a time");
  }
  // For a PIVOT without IN, the parser adds statements that make types of the column's values.
  for (idx_t index = 0;; ++index) {
    Prepared part(DUCKDB(destroy_prepare));
    if (DUCKDB(prepare_extracted_statement)(connection.handle(), parts.get(), index,
                                            part.address()) != DuckDBSuccess) {
      const DuckDbError error(DUCKDB(prepare_error)(part.get()));
      if (count == 1 && contains({"Binder", "Catalog"}, error.category()) && !text.is_pragma() &&
          !is_select(connection, text.text())) {
        refuse_statement(only_reading);
      }
      throw DuckDbError(error);
    }
    const bool is_last = index + 1 == count;
    if (DUCKDB(prepared_statement_type)(part.get()) !=
        (is_last ? DUCKDB_STATEMENT_TYPE_SELECT : DUCKDB_STATEMENT_TYPE_CREATE)) {
      refuse_statement(only_reading);
    }
    if (DUCKDB(nparams)(part.get()) > 0) {
      fail("the statement has a parameter, which has no value; write the value into it");
    }
    if (is_last) {
      return part;
    }
    for (Cursor cursor(part); cursor.fetch();) {
    }
  }
}

} // namespace

std::string query_of(const SqlText& text) {
  size_t first = 0;
  if (text[0].is("explain")) {
    const bool has_options = text[1].is("(") && (text[2].is("analyze") || text[2].is("format"));
    first = has_options ? text.closing(1) + 1 : text[1].is("analyze") ? 2 : 1;
  }
  const size_t last = size_without_semicolons(text);
  const size_t begin = first == 0 ? 0 : text[first - 1].end;
  return std::string(begin, ' ') + text.text().substr(begin, last < text.size()
                                                                 ? text[last].begin - begin
                                                                 : std::string::npos);
}

Prepared prepare_reading(const Connection& connection, const SqlText& text) {
  if (!text[0].is("explain")) {
    return prepare_query(connection, text);
  }
  // EXPLAIN ANALYZE runs what it describes.
  prepare_query(connection, SqlText(query_of(text)));
  return connection.prepare(text.text());
}

void require_known_functions(const Plan& plan) {
  for (const Json* node : plan.operators()) {
    const std::string& name = (*node)["name"].text();
    if (kind_of(*node) == "LOGICAL_GET" && !name.starts_with("duckdb_") &&
        !contains({scan_function, "range", "generate_series", "unnest", "repeat", "json_each",
                   "json_tree", "pragma_table_info", "pragma_show", "pragma_version",
                   "pg_timezone_names"},
                  name)) {
      refuse_statement(
          fmt::format("the table function {} is not available; {}", name, only_reading));
    }
  }
}

void name_as_written(std::vector<std::string>& names, const SqlText& text) {
  size_t first = find_outer(text, 0, {"select"}) + 1;
  first += text[first].is("distinct") || text[first].is("all") ? 1 : 0;
  const size_t end =
      find_outer(text, first,
                 {"from", "where", "group", "order", "limit", "union", "except", "intersect", ";"});
  std::vector<std::string> written = names;
  size_t index = 0;
  for (; first < end && index < names.size(); ++index) {
    const size_t next = std::min(find_outer(text, first, {","}), end);
    const Token& last = text[next - 1];
    if (last.is("*") || text[first].is("*") || text[first].is("on")) {
      return;
    }
    if (names[index].find('(') != std::string::npos && last.key != ascii_lower(names[index]) &&
        text[first].key != ascii_lower(names[index])) {
      written[index] = text.text().substr(text[first].begin, last.end - text[first].begin);
    }
    first = next + 1;
  }
  if (first >= end && index == names.size() && text.count("columns") == 0) {
    names = std::move(written);
  }
}

} // namespace assay::sql::duckdb
