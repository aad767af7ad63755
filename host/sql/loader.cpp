#include "sql/loader.hpp"

#include "base/text.hpp"
#include "sources/source_tables.hpp"
#include "sql/hints.hpp"
#include "sql/join_hints.hpp"
#include "sql/sql_text.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <charconv>

namespace assay::sql {
namespace {

constexpr size_t most_columns = 2000; // SQLite's
// Of a larger file, a statement that wants only the first rows gets types from this many.
constexpr uint64_t largest_file_read_whole = uint64_t{8} << 20U;
constexpr uint64_t rows_for_types = 10000;

// The `n` of a statement that is just SELECT columns FROM table LIMIT n.
std::optional<uint64_t> first_rows_wanted(const SqlText& text) {
  size_t at = 1;
  while ((text[at].is("*") || text[at].is_identifier()) && text[at + 1].is(",")) {
    at += 2;
  }
  const size_t limit = at + (text[at + 3].is(".") ? 5 : 3);
  const std::string& digits = text[limit + 1].value;
  uint64_t count = 0;
  const bool has_count = std::from_chars(digits.data(), digits.data() + digits.size(), count).ptr ==
                         digits.data() + digits.size();
  const bool is_plain = text[0].is("select") && text[at + 1].is("from") &&
                        text[limit].is("limit") && text[limit + 1].kind == Token::Kind::number &&
                        limit + 2 + text.count(";") == text.size();
  return is_plain && has_count ? std::optional(count) : std::nullopt;
}

bool reads_the_catalog(const SqlText& text) {
  return text.is_pragma() || text.calls_pragma() || text[0].is("show") ||
         std::ranges::any_of(text.names(), [](const std::string& name) {
           return name == "information_schema" || name.starts_with("duckdb_") ||
                  name.starts_with("pg_") || name == "sqlite_master" || name == "sqlite_schema";
         });
}

// DuckDB asks for the columns behind a star if it needs them, so most stars can wait. It does not
// ask for those that it only describes.
bool reads_every_column(const SqlText& text, Dialect dialect) {
  if (dialect == Dialect::sqlite) {
    return text.reads_unnamed_columns();
  }
  for (size_t at = 0; at < text.size(); ++at) {
    const bool starts_a_query = at == 0 || text[at - 1].is("(");
    if (starts_a_query && (text[at].is("describe") || text[at].is("desc") || text[at].is("show") ||
                           text[at].is("summarize"))) {
      return true;
    }
  }
  return text.count("select") == 0 ? text[0].is("from")
                                   : text.count("select") == 1 && text.reads_unnamed_columns();
}

class Loader {
public:
  Loader(Host& host, Control& control, const Query& query, const Loading& loading)
      : host_(host), cache_(host.state<tables::TableCache>()), control_(control), query_(query),
        loading_(loading), text_(query.sql), reads_all_tables_(reads_the_catalog(text_)),
        reads_all_columns_(reads_all_tables_ || loading.all_columns ||
                           reads_every_column(text_, loading.dialect)) {}

  // A server's tables come last, as the others tell which of their rows are needed.
  std::vector<GivenSource> load_all() {
    std::vector<GivenSource> sources;
    sources.reserve(query_.sources.size());
    for (const Source& source : query_.sources) {
      sources.push_back({source});
      if (!source.is_database || loading_.dialect != Dialect::sqlite) {
        add_tables(sources.back());
      }
    }
    if (!to_pull_.empty()) {
      pull_tables(sources);
    }
    return sources;
  }

private:
  struct Pull {
    GivenTable* table;
    tables::TableRequest request;
    bool is_certain; // else its name in the statement may be a column's
  };

  void add_tables(GivenSource& given) {
    const Source& source = given.source;
    const auto is_needed = [&](const SourceTable& table) {
      return reads_all_tables_ ||
             is_mentioned(names_of(source, {.name = table.outline.name, .is_only = table.is_only}));
    };
    const std::vector<SourceTable> found = tables_of(host_, control_, source, is_needed);
    given.tables.reserve(found.size());
    for (const SourceTable& each : found) {
      const tables::TableOutline& outline = each.outline;
      GivenTable& table = given.tables.emplace_back(
          GivenTable{outline.name,
                     outline.columns,
                     source.is_server && !is_needed(each) ? "" : fault_of(outline),
                     {},
                     each.is_only});
      if (!table.error.empty() || !is_needed(each)) {
        continue;
      }
      tables::TableRequest wanted = each.request;
      if (source.is_server) {
        to_pull_.push_back({&table, std::move(wanted), follows_from(names_of(source, table))});
        continue;
      }
      if (outline.takes_hints && loading_.dialect == Dialect::duckdb) {
        wanted.hints = hints_of(text_, names_of(source, table), outline.columns);
      }
      load(std::move(wanted), table, false);
    }
  }

  // Those that the statement narrows come first, as their keys may narrow the rest.
  void pull_tables(const std::vector<GivenSource>& sources) {
    const SqlText no_text;
    const JoinHints joins(loading_.dialect == Dialect::duckdb ? text_ : no_text, sources);
    while (!to_pull_.empty()) {
      for (Pull& pull : to_pull_) {
        pull.request.hints = joins.keys_for(*pull.table, host_, control_);
        std::ranges::move(joins.tests_of(*pull.table), std::back_inserter(pull.request.hints));
      }
      const auto next = std::ranges::min_element(
          to_pull_, {}, [](const Pull& pull) { return pull.request.hints.empty(); });
      if (joins.may_read(*next->table)) {
        load(std::move(next->request), *next->table, next->is_certain);
      }
      to_pull_.erase(next);
    }
  }

  bool follows_from(const std::set<std::string>& names) const {
    for (size_t at = 0; at < text_.size(); ++at) {
      if (text_[at].is_any({"from", "join"}) &&
          names.contains(text_[at + (text_[at + 2].is(".") ? 3 : 1)].key)) {
        return true;
      }
    }
    return false;
  }

  static std::string fault_of(const tables::TableOutline& outline) {
    if (!outline.error.empty()) {
      return outline.error;
    }
    if (outline.columns.empty()) {
      return fmt::format("the table `{}` is empty: it has not even a header", outline.name);
    }
    return outline.columns.size() <= most_columns
               ? ""
               : fmt::format("the table `{}` has {} columns, and SQL takes at most {}; "
                             "profile_table and filters have no such limit",
                             outline.name, outline.columns.size(), most_columns);
  }

  // Brackets make a list for DuckDB, which may hold a subquery, and one name for the tokenizer.
  bool is_mentioned(const std::set<std::string>& names) const {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return text_.mentions(name) ||
             (loading_.all_columns && ascii_lower(query_.sql).find(name) != std::string::npos);
    });
  }

  uint64_t row_limit(const tables::TableFile& file) const {
    const std::optional<uint64_t> wanted = first_rows_wanted(text_);
    if (wanted && file.is_server) {
      return std::max<uint64_t>(*wanted, 1);
    }
    const bool is_large = wanted && os::status_of(file.path).value_or(os::FileStatus{}).size >
                                        largest_file_read_whole;
    return std::min(loading_.row_limit, is_large ? std::max(*wanted, rows_for_types) : UINT64_MAX);
  }

  void load(tables::TableRequest wanted, GivenTable& table, bool is_certain) {
    wanted.unmasked = query_.is_policy_rule;
    wanted.strict = loading_.dialect == Dialect::duckdb;
    // A server is sent the distinct keys of the tables that it is joined to.
    wanted.allows_plain = wanted.strict && std::ranges::none_of(query_.sources, &Source::is_server);
    wanted.row_limit = row_limit(wanted.file);
    const bool needs_masked = wanted.unmasked || wanted.strict || host_.mask().makes_tokens();
    wanted.columns.emplace();
    for (uint32_t index = 0; const tables::ColumnName& column : table.columns) {
      if ((reads_all_columns_ || text_.mentions(column.name)) && (!column.masked || needs_masked)) {
        wanted.columns->push_back(index);
      }
      ++index;
    }
    try {
      table.data = cache_.load(wanted, control_);
    } catch (const Error& error) {
      control_.check();
      if (is_certain) {
        throw;
      }
      // The name may be a column's, and then the table's fault does not matter.
      table.error = error.what();
    }
  }

  Host& host_;
  tables::TableCache& cache_;
  Control& control_;
  const Query& query_;
  const Loading& loading_;
  SqlText text_;
  bool reads_all_tables_;
  bool reads_all_columns_;
  std::vector<Pull> to_pull_;
};

} // namespace

std::vector<GivenSource> load_sources(Host& host, Control& control, const Query& query,
                                      const Loading& loading) {
  return Loader(host, control, query, loading).load_all();
}

} // namespace assay::sql
