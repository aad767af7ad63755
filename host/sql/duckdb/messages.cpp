#include "sql/duckdb/messages.hpp"

#include "base/text.hpp"
#include "sql/sql_text.hpp"
#include "sql/wrong_names.hpp"

#include <algorithm>
#include <array>

namespace assay::sql::duckdb {
namespace {

using tables::ColumnType;

struct Idiom {
  std::string_view word; // of SQLite's
  std::string_view instead;
};
constexpr std::array idioms{
    Idiom{"julianday", "a - b for the days between dates, or date_diff('hour', a, b)"},
    Idiom{"datetime", "CAST(x AS TIMESTAMP), now(), or x - INTERVAL 7 DAY"},
    Idiom{"date", "CAST(x AS DATE), current_date, x - INTERVAL 7 DAY or date_trunc('month', x)"},
    Idiom{"unixepoch", "epoch(x), and to_timestamp(x) for the way back"},
    Idiom{"iif", "if(test, a, b)"},
    Idiom{"total", "coalesce(sum(x), 0)"},
    Idiom{"stdev", "stddev(x)"},
    Idiom{"percentile", "quantile_cont(x, 0.9)"},
    Idiom{"percentile_cont", "quantile_cont(x, 0.9)"},
    Idiom{"percentile_disc", "quantile_disc(x, 0.9)"},
    Idiom{"max", "greatest(a, b) for the greater of two values"},
    Idiom{"min", "least(a, b) for the lesser of two values"},
    Idiom{"char", "chr(x)"},
    Idiom{"regexp", "regexp_matches(x, pattern)"}};

std::string first_line(std::string_view message) {
  message = message.substr(0, message.find('\n'));
  return std::string(message.substr(0, message.find_last_not_of(".!") + 1));
}

std::string between_quotes(std::string_view message, size_t from = 0) {
  const size_t open = message.find('"', from);
  return open == std::string_view::npos
             ? ""
             : std::string(message.substr(open + 1, message.find('"', open + 1) - open - 1));
}

// The token at which the error lies, or the first.
size_t place_of(const DuckDbError& error, const SqlText& text) {
  const size_t place = text.token_at(error.position());
  return place < text.size() ? place : 0;
}

std::string idiom_at(const SqlText& text, size_t at, const DuckDbError& error) {
  const bool is_unknown = error.category() == "Parser" || error.category() == "Catalog";
  if (is_unknown && text.text().find('`') != std::string::npos) {
    return "\"name\" in place of `name`";
  }
  for (size_t index = 0; error.category() == "Parser" && index < text.size(); ++index) {
    if (text[index].is("limit") && text[index + 2].is(",")) {
      return "LIMIT count OFFSET start";
    }
    // The parser gives no place for date(x, modifier).
    at = text[index].is("date") && error.position() == std::string::npos ? index : at;
  }
  at = text[at - 1].is("regexp") ? at - 1 : at;
  const auto* idiom = std::ranges::find(idioms, text[at].key, &Idiom::word);
  const bool is_call = text[at + 1].is("(") || text[at].is("regexp");
  const bool is_aggregate =
      (text[at].is("min") || text[at].is("max")) && (!is_call || text.items_in(at + 1).size() == 1);
  return idiom != idioms.end() && is_call && !is_aggregate ? std::string(idiom->instead) : "";
}

bool is_a_name(const Token& word, const Scope& scope) {
  const auto is_named_so = [&](const auto& named) { return ascii_lower(named.name) == word.key; };
  return word.kind == Token::Kind::word &&
         std::ranges::any_of(scope.tables(), [&](const ScopeTable& table) {
           return is_named_so(table.given) || std::ranges::any_of(table.given.columns, is_named_so);
         });
}

// The column nearest to the error whose type the message mentions.
const ScopeColumn* culprit(const DuckDbError& error, const Scope& scope, const SqlText& text) {
  const std::string message = first_line(error.what());
  std::map<std::string, const ScopeColumn*> suspects;
  for (const ScopeColumn* column : scope.columns()) {
    const std::string type = column->is_empty() ? "\"NULL\"" : column->type.name();
    const size_t at = message.find(type);
    if ((at != std::string::npos && message[at + type.size()] != '_') ||
        error.category() == "Conversion") {
      suspects.emplace(ascii_lower(column->name), column);
    }
  }
  const size_t place = place_of(error, text);
  const bool is_call = text[place + 1].is("(");
  for (size_t distance = 0; distance < text.size(); ++distance) {
    for (const size_t at : {is_call ? place : place - distance, place + distance}) {
      if (const auto found = suspects.find(text[at].key);
          found != suspects.end() && text[at].is_identifier()) {
        return found->second;
      }
    }
  }
  return nullptr;
}

std::string reason_for_text(const tables::ColumnInfo& column) {
  return column.odd_count == 0
             ? ""
             : fmt::format(", as it has {} that cannot be read as {}, the first on line {}",
                           counted(column.odd_count, "cell"), type_name(column.odd_among),
                           column.first_odd_line);
}

std::string lesson_about(const ScopeColumn& column, const DuckDbError& error) {
  if (column.data == nullptr) {
    return "";
  }
  const tables::ColumnInfo& info = column.data->info();
  const std::string name = spelled(column.name);
  const std::string message = first_line(error.what());
  const bool wants_date = message.find("DATE") != std::string::npos ||
                          error.detail("candidates").find("DATE") != std::string::npos ||
                          message.find("TIMESTAMP") != std::string::npos;
  if (error.category() == "Conversion" && info.type != ColumnType::text && info.odd_count > 0) {
    return fmt::format("`{}` has the type {}, and its {} of another (the first on line {}) became "
                       "NULL; to get them as written, name it in the text_columns option",
                       column.name, column.type.name(), counted(info.odd_count, "cell"),
                       info.first_odd_line);
  }
  switch (info.type) {
  case ColumnType::empty:
    return fmt::format("`{}` is empty, and so has no type; give it one, as in CAST({} AS DATE)",
                       column.name, name);
  case ColumnType::text:
    return fmt::format(
        "`{}` is text{}; {}", column.name, reason_for_text(info),
        wants_date ? fmt::format("set the date_order option, or write try_strptime({}, '%d/%m/%Y') "
                                 "with its form",
                                 name)
                   : fmt::format("compare it with text in quotes, or write TRY_CAST({} AS DOUBLE) "
                                 "to take only the cells that are numbers",
                                 name));
  case ColumnType::integer:
  case ColumnType::real:
    return wants_date
               ? fmt::format("`{0}` holds numbers; write to_timestamp({1}) for seconds since "
                             "1970, strptime({1}::VARCHAR, '%Y%m%d') for 20240105, or "
                             "DATE '1899-12-30' + {1} for a spreadsheet's days",
                             column.name, name)
               : fmt::format("`{}` holds numbers; for text, write CAST({} AS VARCHAR) or name "
                             "it in the text_columns option",
                             column.name, name);
  case ColumnType::date:
  case ColumnType::datetime:
    return fmt::format("`{0}` is a {1}; write year({2}) or strftime({2}, '%Y-%m') for its parts, "
                       "and dates as '2026-03-25'",
                       column.name, column.type.name(), name);
  case ColumnType::time:
    return fmt::format("`{0}` holds times of day; to calculate with them, write ({1} - TIME "
                       "'00:00') or date_diff('minute', a, b)",
                       column.name, name);
  default:
    return fmt::format(
        "`{}` has the type {}; CAST it{}", column.name, column.type.name(),
        info.type == ColumnType::json ? fmt::format(", as in ({} ->> '$.key')::DOUBLE", name) : "");
  }
}

[[noreturn]] void explain_missing_table(const std::string& name, const Scope& scope) {
  const std::vector<const ScopeTable*> meant = scope.tables_named(name);
  if (meant.size() == 1 && !meant.front()->given.error.empty()) {
    fail("{}", meant.front()->given.error);
  }
  std::vector<std::string> names;
  for (const ScopeTable* table : meant) {
    names.push_back(spelled(table->source.source.name) + '.' + spelled(name));
  }
  if (names.size() > 1) {
    fail("several sources have a table `{}`; write {}", name, join(names, " or "));
  }
  names.clear();
  for (const ScopeTable& table : scope.tables()) {
    names.push_back(table.given.name);
  }
  fail_as_no_table(name, names);
}

} // namespace

std::optional<std::string> missing_table(const DuckDbError& error) {
  const std::string_view message = error.what();
  if (!message.starts_with("Table with name")) {
    return std::nullopt;
  }
  return error.detail("name").empty() ? between_quotes(message) : error.detail("name");
}

void explain(const DuckDbError& error, const Scope& scope, const SqlText& text) {
  const std::string message = error.what();
  if (const auto table = missing_table(error)) {
    explain_missing_table(*table, scope);
  }
  if (error.category() == "Permission") {
    refuse_statement("a statement can open no file; name the file as a source, and its table here");
  }
  const size_t place = place_of(error, text);
  const std::string idiom = idiom_at(text, place, error);
  const size_t named = message.find("does not have a column named");
  if (idiom.empty() &&
      (error.detail("error_subtype") == "COLUMN_NOT_FOUND" || named != std::string::npos)) {
    std::vector<std::string> names;
    std::ranges::transform(scope.columns(), std::back_inserter(names), &ScopeColumn::name);
    const bool is_bare = named == std::string::npos;
    fail_as_no_column(is_bare ? error.detail("name") : between_quotes(message, named), names, text);
  }
  std::string reason = first_line(message);
  if (const std::string& call = error.detail("call"); !call.empty()) {
    reason = fmt::format("there is no function or operator {}", call);
  } else if (error.category() == "Catalog" && !error.detail("name").empty()) {
    reason = fmt::format(
        "no such {}: {}{}", ascii_lower(error.detail("type")), error.detail("name"),
        idiom.empty() ? did_you_mean(error.detail("name"), split(error.detail("candidates"), ','))
                      : "");
  } else if (message.starts_with("errhint")) {
    reason = "syntax error";
  }
  if (!idiom.empty()) {
    fail("SQL error: {}; in DuckDB's dialect, write {}", reason, idiom);
  }
  if (error.category() == "Parser") {
    fail("SQL error: {}{}", reason,
         is_a_name(text[place], scope) ? fmt::format("; as a name, write {} in double quotes",
                                                     quote_identifier(text[place].value))
                                       : "");
  }
  const ScopeColumn* column = culprit(error, scope, text);
  const std::string lesson =
      column != nullptr                     ? lesson_about(*column, error)
      : message.starts_with("n value must") ? "for the greater of two values, write greatest(a, b)"
      : message.starts_with("Cannot") && message.find("VARCHAR") != std::string::npos
          ? "strftime and ->> give text: write year(x), or CAST the text to a number"
          : "";
  fail("SQL error: {}{}{}", reason, lesson.empty() ? "" : "; ", lesson);
}

} // namespace assay::sql::duckdb
