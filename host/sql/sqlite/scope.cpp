#include "sql/sqlite/scope.hpp"

#include "base/reads.hpp"
#include "base/text.hpp"
#include "masks/pseudonymizer.hpp"
#include "sql/sqlite/functions.hpp"
#include "sql/sqlite/letter_case.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using Kind = Relation::Kind;

bool names_the_schema(const Token& token) {
  return token.may_be_name() && (token.key == "sqlite_master" || token.key == "sqlite_schema");
}

Error refusal(const std::string& reason) { return {Error::Kind::refused, "Refused: " + reason}; }

std::string schema_copy(std::string_view source) {
  return quote_name(fmt::format("{}schema{}", own_prefix, ascii_lower(source)));
}

// SQLite sets these up on first use, with statements that the authorizer would not allow.
void wake_table_functions(Connection& connection, const SqlText& text) {
  if (text.mentions("table_list") || text.mentions("pragma_table_list")) {
    connection.run("PRAGMA table_list");
  }
  for (const std::string& name : text.names()) {
    if (name.starts_with("pragma_") ||
        contains({"json_each", "json_tree", "jsonb_each", "jsonb_tree", "dbstat"}, name)) {
      try {
        connection.prepare("SELECT * FROM " + quote_name(name));
      } catch (const SqliteError&) {
        // Then the name is something else, such as a column.
      }
    }
  }
}

} // namespace

std::vector<std::string> Scope::Entry::column_names() const {
  std::vector<std::string> names;
  if (relation != nullptr) {
    std::ranges::transform(relation->columns, std::back_inserter(names), &StoredColumn::name);
    return names;
  }
  std::ranges::transform(outline->columns, std::back_inserter(names), &tables::ColumnName::name);
  return names;
}

Scope::Scope(const JobContext& context, const QueryRequest& request,
             const std::vector<Source>& databases, const SqlText& statement, Masking masking,
             const Covered& covered)
    : mask_(masking == Masking::none ? unmasked_ : context.mask()), masking_(masking),
      databases_(context, mask_, databases), views_(mask_, masking, connection(), origins_),
      columns_(databases_, loaded_, request.is_policy_rule),
      has_order_(statement.count("order") > 0) {
  show_sorts(connection());
  define_analyst_functions(connection());
  extend_letter_case(databases_, statement);
  // Old views have strings in double quotes. In a statement, a misspelt "column" must not be one.
  const bool is_safe = std::ranges::none_of(
      statement.tokens(), [&](const Token& token) { return statement.text()[token.begin] == '"'; });
  sqlite3_db_config(connection().handle(), SQLITE_DBCONFIG_DQS_DML, is_safe ? 1 : 0, nullptr);
  for (Database& database : databases_.all()) {
    database.examine(statement, covered);
  }
  list_entries(request.sources);
  for (const char* name : {"rowid", "_rowid_", "oid"}) {
    if (reaches(statement, name)) {
      rowid_names_.emplace_back(name);
    }
  }
  reads_unnamed_columns_ =
      statement.reads_unnamed_columns() || std::ranges::any_of(entries_, [](const Entry& entry) {
        return entry.relation != nullptr && entry.relation->definition.reads_unnamed_columns();
      });
  withhold_internals(statement);
  copy_schema(statement);
  for (Entry& entry : entries_) {
    if (entry.relation == nullptr) {
      add_loaded(entry, statement);
    } else if (entry.relation->is_examined) {
      add_stored(entry);
    }
  }
  bar_ambiguous_names();
  views_.guard_json();
  origins_.spans_are_tokens = mask_.makes_tokens();
  wake_table_functions(connection(), statement);
  statement.count_arguments(argument_counts_);
  statement_ = SqlText(redirected(statement));
  connection().lock([this](const Connection::Read& read) { check_read(read); });
}

void Scope::list_entries(const std::vector<GivenSource>& sources) {
  auto database = databases_.all().begin();
  for (const auto& [source, tables] : sources) {
    for (const GivenTable& table : tables) {
      entries_.push_back({.source = source.name,
                          .name = table.name,
                          .outline = &table,
                          .is_whole_source = table.is_only});
    }
    if (source.is_database) {
      for (const Relation& relation : database->relations()) {
        entries_.push_back({database->name(), relation.name, &*database, &relation});
      }
      ++database;
    }
  }
  for (size_t index = 0; index < entries_.size(); ++index) {
    by_name_.emplace(ascii_lower(entries_[index].name), index);
  }
}

bool Scope::is_ambiguous(const std::string& name) const {
  return by_name_.count(ascii_lower(name)) > 1;
}

std::string Scope::temporary_name(const Entry& entry) const {
  // SQLite keeps the names that start with "sqlite_" for itself.
  return is_ambiguous(entry.name) || ascii_lower(entry.name).starts_with("sqlite_")
             ? fmt::format("{}{}.{}", own_prefix, entry.source, entry.name)
             : entry.name;
}

void Scope::add_loaded(Entry& entry, const SqlText& statement) {
  const GivenTable& outline = *entry.outline;
  std::vector<std::string> names{temporary_name(entry)};
  if (entry.is_whole_source && statement.mentions(entry.source) &&
      !by_name_.contains(ascii_lower(entry.source))) {
    names.push_back(entry.source);
  }
  if (!outline.error.empty()) {
    for (const std::string& name : names) {
      bar(name, {Error::Kind::failed, outline.error});
    }
  }
  if (!outline.data) {
    return;
  }
  VirtualTable& table = *(entry.loaded = &loaded_.emplace_back(outline, masking_ != Masking::none));
  table.expect_row_tests(statement.names_in_row_tests());
  for (const std::string& name : names) {
    table.create(connection(), name, origins_);
  }
}

void Scope::add_stored(const Entry& entry) {
  const Relation& relation = *entry.relation;
  const SqlText& definition = relation.definition;
  definition.count_arguments(argument_counts_);
  has_order_ = has_order_ || definition.count("order") > 0;
  wake_table_functions(connection(), definition);
  if (!relation.is_guarded() || relation.kind == Kind::internal) {
    return;
  }
  has_views_ = true;
  const std::string name = temporary_name(entry);
  if (relation.kind == Kind::view && !relation.problem.empty()) {
    bar(name, {Error::Kind::failed,
               fmt::format("the view `{}` cannot be read: {}", relation.name, relation.problem)});
  } else if (relation.kind == Kind::view) {
    // SQLite stores it as CREATE VIEW, the bare name and the rest.
    views_.add_view(*entry.database, relation, redirected(definition, 3, entry.source), name);
  } else if (relation.kind == Kind::table &&
             (relation.owner == nullptr || relation.owner->problem.empty())) {
    const bool is_first = entry.database == &databases_.all().front();
    const auto place = std::ranges::find(databases_.all(), entry.source, &Database::name);
    // The temporary schema is number 1.
    views_.add_table(
        *entry.database, is_first ? 0 : static_cast<int>(place - databases_.all().begin()) + 1,
        relation, name, reads_unnamed_columns_ ? std::vector<std::string>{} : rowid_names_);
  } else {
    bar(name, refusal(fmt::format("`{}` cannot be read or searched without revealing a field: {}",
                                  relation.name, mask_.explain(relation.masked_field))));
  }
}

// A view on a table that is not there fails in a way that `explain` knows.
void Scope::bar(const std::string& name, Error reason) {
  connection().run(fmt::format("CREATE TEMP VIEW {} AS SELECT * FROM {}bar_{}", quote_name(name),
                               own_prefix, bars_.size()));
  bars_.push_back(std::move(reason));
}

// SQLite would take the first table of that name.
void Scope::bar_ambiguous_names() {
  for (auto at = by_name_.begin(); at != by_name_.end();) {
    const std::string& name = at->first;
    std::vector<std::string> choices;
    for (; at != by_name_.end() && at->first == name; ++at) {
      const Entry& entry = entries_[at->second];
      choices.push_back(fmt::format("\"{}\".\"{}\"", entry.source, entry.name));
    }
    if (choices.size() > 1 && !name.starts_with("sqlite_")) {
      bar(name, {Error::Kind::failed, fmt::format("several sources have a table `{}`; write {}",
                                                  name, join(choices, " or "))});
    }
  }
}

// Whether the statement, or a view that it may read, has this name in it.
bool Scope::reaches(const SqlText& statement, std::string_view name) const {
  return statement.mentions(name) || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return entry.relation != nullptr && entry.relation->is_examined &&
                  entry.relation->root_page == 0 && entry.relation->definition.mentions(name);
         });
}

// SQLite's own tables and checks read past any view. None can be used without its name, so only
// those that are named need looking into.
void Scope::withhold_internals(const SqlText& statement) {
  using Test = std::function<bool(const Relation&, const StoredColumn&)>;
  const Test any = [](const auto&, const StoredColumn& column) {
    return column.plan.is_whole() || column.found != Taint::Extent::none;
  };
  const Test has_default = [&](const auto&, const StoredColumn& column) {
    const std::string& text = column.fallback.text();
    return !column.fallback.is_null() &&
           (column.plan.is_whole() || without_spans(mask_, text) != text);
  };
  const Test is_counter = [](const Relation& table, const StoredColumn& column) {
    return column.plan.is_whole() && column.key_position > 0 &&
           table.definition.count("autoincrement") > 0;
  };
  const std::vector<std::pair<std::string, const Test*>> internals{
      {"dbstat", &any},
      {"sqlite_stat3", &any},
      {"sqlite_stat4", &any},
      {"sqlite_sequence", &is_counter},
      {"pragma_table_info", &has_default},
      {"pragma_table_xinfo", &has_default},
      {"pragma_integrity_check", &any},
      {"pragma_foreign_key_check", &any}};
  for (const auto& [name, test] : internals) {
    // As a statement, PRAGMA table_info has its defaults hidden.
    const bool is_named = statement.is_pragma()
                              ? test == &any && statement.mentions(name.substr(name.find('_') + 1))
                              : reaches(statement, name);
    for (Database& database : databases_.all()) {
      if (const std::string field = is_named && !mask_.empty() ? database.masked_column(*test) : "";
          !field.empty()) {
        withheld_[name] = fmt::format("{} could reveal a field{}: {}", name,
                                      test == &has_default ? ", as PRAGMA table_info cannot" : "",
                                      mask_.explain(field));
      }
    }
  }
  const auto has_masked_name = [&](const Entry& entry) {
    return entry.relation != nullptr && without_spans(mask_, entry.name) != entry.name;
  };
  for (const char* name :
       {"pragma_table_list", "pragma_foreign_key_list", "pragma_foreign_key_check", "dbstat",
        "sqlite_sequence", "sqlite_stat1", "sqlite_stat4"}) {
    if (reaches(statement, name) && std::ranges::any_of(entries_, has_masked_name)) {
      withheld_[name] =
          fmt::format("{} could reveal a table's name that is masked; use sqlite_master", name);
    }
  }
  if (withheld_.contains("dbstat")) {
    connection().drop_module("dbstat");
    for (const Entry& entry : entries_) {
      // Such a table has its module already.
      if (entry.relation != nullptr && entry.relation->is_examined &&
          entry.relation->kind == Kind::virtual_table &&
          entry.relation->definition.mentions("dbstat")) {
        require_not_withheld("dbstat");
      }
    }
  }
}

void Scope::require_not_withheld(const std::string& table) const {
  if (const auto found = withheld_.find(ascii_lower(table)); found != withheld_.end()) {
    refuse_statement(found->second);
  }
}

// sqlite_master knows one database, and its definitions may quote masked values.
void Scope::copy_schema(const SqlText& statement) {
  if (!reaches(statement, "sqlite_master") && !reaches(statement, "sqlite_schema")) {
    return;
  }
  std::map<std::string, std::vector<std::string>> rows;
  for (const Database& database : databases_.all()) {
    rows[database.name()];
    for (Statement row = connection().prepare(fmt::format(
             "SELECT quote(type), sql, name, tbl_name, quote(rootpage) FROM {}.sqlite_master",
             quote_name(database.name())));
         row.step();) {
      const std::string shown = without_masked_literals(database.mask(), row.text(1));
      const std::string name = without_spans(database.mask(), row.text(2));
      hides_definitions_ = hides_definitions_ || shown != row.text(1) || name != row.text(2);
      rows[database.name()].push_back(
          fmt::format("({}, {}, {}, {}, {})", row.text(0), quote_text(name),
                      quote_text(without_spans(database.mask(), row.text(3))), row.text(4),
                      row[1].is_null() ? "NULL" : quote_text(shown)));
    }
  }
  for (const Entry& entry : entries_) {
    if (entry.outline != nullptr) {
      std::vector<std::string> columns = entry.column_names();
      std::ranges::transform(columns, columns.begin(), quote_name);
      rows[entry.source].push_back(
          fmt::format("('table', {0}, {0}, 0, {1})", quote_text(entry.name),
                      quote_text(fmt::format("CREATE TABLE {} ({})", quote_name(entry.name),
                                             join(columns, ", ")))));
    }
  }
  has_schema_copy_ = hides_definitions_ || rows.size() != 1 || databases_.all().empty();
  const auto fill = [&](const std::string& source, const std::vector<std::string>& values) {
    connection().run(fmt::format("CREATE TEMP TABLE IF NOT EXISTS {} (type TEXT, name TEXT, "
                                 "tbl_name TEXT, rootpage INT, sql TEXT)",
                                 schema_copy(source)));
    if (!values.empty()) {
      connection().run(
          fmt::format("INSERT INTO temp.{} VALUES {}", schema_copy(source), join(values, ", ")));
    }
  };
  fill("", {});
  for (const auto& [source, values] : rows) {
    fill("", values);
    fill(source, values);
  }
}

// The text from token `first` on. `home` is the source of a stored view.
std::string Scope::redirected(const SqlText& text, size_t first, const std::string& home) const {
  std::vector<Replacement> replacements;
  if (first > 0) {
    replacements.push_back({{0, first}, ""});
  }
  for (size_t at = first; at < text.size(); ++at) {
    const bool is_qualified = text[at].may_be_name() && text[at + 1].is(".");
    const std::string& qualifier = text[at].key;
    if (has_schema_copy_ && names_the_schema(text[at])) {
      if (!text[at].is_identifier()) {
        continue;
      }
      replacements.push_back({{at, at + 1}, schema_copy("")});
    } else if (has_schema_copy_ && is_qualified && names_the_schema(text[at + 2])) {
      replacements.push_back({{at, at + 3}, schema_copy(qualifier == "main" ? "" : qualifier)});
      at += 2;
    } else if (const auto own = by_name_.find(qualifier);
               qualifier.starts_with("sqlite_") && text[at].is_identifier() &&
               own != by_name_.end() && entries_[own->second].outline != nullptr) {
      replacements.push_back({{at, at + 1}, quote_name(temporary_name(entries_[own->second]))});
    } else if (auto table = redirected_table(text, at, home)) {
      at = table->tokens.last - 1;
      replacements.push_back(std::move(*table));
    }
  }
  return text.replaced(replacements);
}

// The authorizer is not told of a table that only USING reads, and the program is.
Trace Scope::trace(Program program) {
  constexpr int schema_page = 1;
  for (const Instruction& step : program) {
    if (step.opens_stored_rows() && step.p2 == schema_page &&
        (databases_.numbered(step.p3) != nullptr ? hides_definitions_ : has_views_)) {
      refuse_statement("the definitions may quote masked fields; write FROM sqlite_master");
    }
    if (const Relation* table = columns_.stored(step).table) {
      require_not_withheld(table->name);
      std::ranges::find(entries_, table, &Entry::relation)->is_read = true;
    }
  }
  return trace_program(std::move(program), argument_counts_);
}

void Scope::refuse_rowid(const Entry& entry) const {
  refuse_statement(
      fmt::format("`{}` has a masked column, so its rowid cannot be selected together with *, or "
                  "at all if the key is masked; list the columns that you need. {}",
                  entry.name, mask_.explain(entry.relation->masked_field)));
}

// The views are what hides the values. This is a second line, should a name get past them.
void Scope::check_read(const Connection::Read& read) {
  const std::string table = ascii_lower(read.table);
  require_not_withheld(table);
  if (has_views_ && table.starts_with("pragma_") && !read.column.empty()) {
    refuse_statement("ask for the schema and for rows with masked columns in separate statements");
  }
  for (auto [found, end] = by_name_.equal_range(table); found != end; ++found) {
    Entry& entry = entries_[found->second];
    if (entry.relation == nullptr) {
      continue;
    }
    const Relation& relation = *entry.relation;
    if (read.schema == "temp" && read.column == "ROWID" && masking_ != Masking::for_tracing) {
      refuse_rowid(entry);
    }
    if (!read.schema.empty() && read.schema != entry.source) {
      continue;
    }
    if (!std::exchange(entry.is_read, true)) {
      job_reads().add(entry.database->file().path(), relation.name);
    }
    const bool is_unchecked = !relation.is_examined && relation.kind != Kind::shadow &&
                              relation.kind != Kind::internal && !mask_.empty();
    if (!read.column.empty() && (is_unchecked || (relation.is_guarded() && !read.is_in_view))) {
      refuse_statement(
          fmt::format("`{}` may hold masked fields; refer to it by its name alone, as in FROM {}",
                      entry.name, quote_name(entry.name)));
    }
  }
}

} // namespace assay::sql
