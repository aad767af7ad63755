#include "sql/sqlite/checked_statement.hpp"

#include "base/text.hpp"
#include "sql/sqlite/strict_functions.hpp"

#include <algorithm>
#include <array>

namespace assay::sql {
namespace {

// The place of `dflt_value` in the rows of PRAGMA table_info, after `name` in place 1.
constexpr size_t default_column = 4;

// To SQLite a type that it lacks means "a number", which makes 0 of 'true'. Only the text has the
// type's name.
void check_cast(const SqlText& text, size_t cast) {
  size_t first = text.items_in(cast + 1).back().last;
  std::string type;
  while (first > cast && !text[--first].is("as")) {
    type.insert(0, text[first].key);
  }
  const auto has = [&](const char* part) { return type.find(part) != std::string::npos; };
  if (first > cast && type != "numeric" &&
      (has("interval") ||
       std::ranges::none_of(
           std::array{"int", "char", "clob", "text", "blob", "real", "floa", "doub"}, has))) {
    fail("SQLite has no type {}, so this CAST would quietly give something else; write {}",
         text[first + 1].value,
         has("date") || has("time") ? "date(x), datetime(x) or time(x)"
         : has("dec") || has("num") ? "CAST(x AS REAL), or round(x, 2)"
                                    : "CAST(x AS TEXT), CAST(x AS INTEGER) or CAST(x AS REAL)");
  }
}

void check_text(const SqlText& text) {
  if (text.text().find('\0') != std::string::npos) {
    fail("the statement holds a NUL character; write char(0) for one");
  }
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at].is("cast") && text[at + 1].is("(")) {
      check_cast(text, at);
    }
    if (text[at].key.starts_with(own_prefix)) {
      refuse_statement(fmt::format("names that start with {} are Assay's own", own_prefix));
    }
  }
}

// By its name, or by DISTINCT *, which leaves no trace in the program where a key makes it
// needless.
bool asks_for(const SqlText& text, std::string_view column) {
  const std::string key = ascii_lower(column);
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_table =
        text[at - 1].is("from") || text[at - 1].is("join") || text[at + 1].is(".");
    if ((text[at].is_identifier() && text[at].key == key && !is_table) ||
        (text[at].is("distinct") && text[at + 1].is("*"))) {
      return true;
    }
  }
  return false;
}

} // namespace

CheckedStatement::CheckedStatement(const JobContext& context, const QueryRequest& request,
                                   Masking masking)
    : mask_(context.mask()), masking_(masking), misreads_(request.is_policy_rule, mask_.empty()) {
  const SqlText text(request.sql);
  check_text(text);
  for (const GivenSource& given : request.sources) {
    if (given.source.is_database) {
      databases_.push_back(given.source);
    }
  }
  explaining([&] {
    while (!compile(context, request, text)) {
    }
  });
  for (int index = 0; index < statement_->width(); ++index) {
    columns_.emplace_back(sqlite3_column_name(statement_->handle(), index));
  }
  if (sqlite3_stmt_isexplain(statement_->handle()) != 0) {
    flow_.results.clear();
    hider_ = {};
  }
  flow_.results.resize(columns_.size());
}

bool CheckedStatement::compile(const JobContext& context, const QueryRequest& request,
                               const SqlText& text) {
  scope_.emplace(context, request, databases_, text, masking_, covered_);
  define_strict_sums(scope_->connection(), misreads_);
  define_strict_dates(scope_->connection(), misreads_);
  try {
    statement_ = prepare_one();
  } catch (const SqliteError&) {
    if (text.starts_as_a_write()) {
      refuse_statement(only_reading);
    }
    throw;
  }
  if (!text.is_pragma()) {
    statement_.reset();
    if (!check_program()) {
      return false;
    }
    statement_ = prepare_one();
  }
  return true;
}

void CheckedStatement::explaining(const std::function<void()>& body) {
  try {
    body();
  } catch (const SqliteError& error) {
    if (scope_) {
      scope_->databases().require_consistent();
    }
    rethrow_file_fault(error, databases_);
    if (scope_) {
      scope_->explain(error);
    }
    throw;
  }
}

// SQLite decides what is a read.
Statement CheckedStatement::prepare_one() {
  std::string_view rest;
  Statement statement = scope_->connection().prepare(scope_->statement().text(), &rest);
  if (statement.handle() == nullptr) {
    fail("the statement is empty; write one SELECT");
  }
  if (sqlite3_stmt_readonly(statement.handle()) == 0 && !scope_->statement().is_pragma()) {
    refuse_statement(only_reading);
  }
  if (const SqlText more{std::string(rest)}; more.count(";") < more.size()) {
    refuse_statement("only one statement is allowed at a time");
  }
  if (sqlite3_bind_parameter_count(statement.handle()) > 0) {
    fail("the statement has a parameter, which would be NULL; write the value into it");
  }
  return statement;
}

Program CheckedStatement::settled_program() {
  const SqlText& text = scope_->statement();
  const std::string_view query =
      std::string_view(text.text()).substr(text[text.after_explain()].begin);
  Program program;
  do {
    program = program_of(scope_->connection(), query);
  } while (scope_->views().avoid_revealing_indexes(program, text));
  return program;
}

bool CheckedStatement::check_program() {
  const SqlText& text = scope_->statement();
  // A view has no rowid and no index, and a rule's result would lose what it covers.
  const bool may_presume = masking_ != Masking::for_tracing && text.count("indexed") == 0 &&
                           scope_->rowid_names().empty();
  bool is_settled = false;
  Program program = settled_program();
  scope_->connection().trusting([&] {
    const Trace trace = scope_->trace(std::move(program));
    is_settled = !cover_used_columns(trace, scope_->columns(), may_presume, covered_);
    if (!is_settled) {
      return;
    }
    hider_ = ResultHider(trace, scope_->columns());
    flow_ = flow_of(trace, scope_->origins());
    if (masking_ != Masking::for_tracing) {
      enforce_mask();
      find_misreads(trace, scope_->columns(), scope_->has_order(), misreads_);
    }
  });
  return is_settled;
}

void CheckedStatement::enforce_mask() {
  if (const Taint& taint = flow_.computed_on; taint.extent == Taint::Extent::keys) {
    refuse_statement(fmt::format("`{0}` holds JSON with keys that are masked as personal data, so "
                                 "it can only be shown; pick other keys with {0} ->> '$.key'",
                                 taint.field));
  } else if (taint.extent == Taint::Extent::token) {
    refuse_statement(fmt::format(
        "{}. Its tokens can be shown, counted, grouped and joined with other tokens, but order, "
        "functions and comparisons with other values would give a wrong answer. If the statement "
        "needs none of those, use dialect = \"duckdb\"",
        mask_.explain(taint.field)));
  } else if (taint.extent == Taint::Extent::spans) {
    misreads_.warn(
        {"sql.masked-spans",
         "personal data in this text was replaced before the statement searched or measured it",
         "the owner can show the column with mask.show in a [[files]] rule", 1,
         std::string(taint.field)});
  } else if (taint.is_whole()) {
    refuse_statement(
        fmt::format("{}. The statement sorts, groups or calculates with it, perhaps by way of "
                    "SELECT * or ORDER BY 2; list the columns that you need, without this one",
                    mask_.explain(taint.field)));
  }
  const SqlText& text = scope_->statement();
  for (const Taint& taint : flow_.results) {
    if (taint.extent == Taint::Extent::placeholder && asks_for(text, taint.field)) {
      refuse_statement(mask_.explain(taint.field));
    }
  }
}

uint64_t CheckedStatement::span_count() const {
  uint64_t count = 0;
  for (const auto* hiders : {&scope_->views().hiders(), &hider_.hiders()}) {
    for (const ValueHider& hider : *hiders) {
      count += hider.span_count();
    }
  }
  return count;
}

std::vector<TableRead> CheckedStatement::tables_read() {
  std::vector<TableRead> tables;
  explaining([&] { tables = scope_->tables_read(); });
  return tables;
}

void CheckedStatement::run(const std::function<bool(std::span<Value>)>& on_row) {
  const bool lists_defaults = masking_ != Masking::none && scope_->statement().is_pragma() &&
                              columns_.size() > default_column &&
                              columns_[default_column] == "dflt_value";
  // These quote the literals of a database's definitions.
  const bool shows_definitions =
      masking_ != Masking::none &&
      (scope_->statement().is_pragma() || sqlite3_stmt_isexplain(statement_->handle()) != 0);
  std::vector<std::string> texts(columns_.size());
  std::vector<Value> row(columns_.size());
  explaining([&] {
    while (statement_->step()) {
      for (int index = 0; index < std::ssize(row); ++index) {
        row[index] = (*statement_)[index];
        if (shows_definitions && row[index].kind == Value::Kind::text) {
          row[index].text = texts[index] = without_spans(mask_, row[index].text);
        }
      }
      hider_.hide(row);
      if (lists_defaults && !row[default_column].is_null() &&
          (mask_.hides(row[1].text) || mask_.hides(row[default_column].text))) {
        row[default_column] = Value::of(Mask::placeholder);
      }
      if (!on_row(row)) {
        break;
      }
    }
  });
  scope_->databases().require_consistent();
}

} // namespace assay::sql
