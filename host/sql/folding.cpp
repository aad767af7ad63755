#include "sql/folding.hpp"

#include "base/text.hpp"
#include "sql/class_aggregates.hpp"
#include "sql/sieve.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

// From this version on, SQLite's sum() corrects its rounding.
constexpr int first_version_with_other_sums = 3043000;

constexpr const char* folder_type = "assay.folder";

// The aggregate that SQLite runs, as fold(folder, index, rowid).
struct Group {
  void add(std::span<sqlite3_value*> arguments) {
    if (folder == nullptr) {
      folder = static_cast<ClassAggregates*>(sqlite3_value_pointer(arguments[0], folder_type));
      index = static_cast<size_t>(sqlite3_value_int(arguments[1]));
    }
    if (const uint32_t led = folder->class_led_by(sqlite3_value_int64(arguments[2])); led != 0) {
      classes.push_back(led);
    }
  }
  void finish(sqlite3_context* context) const {
    set_result(context, folder->result(index, classes));
  }

  ClassAggregates* folder = nullptr;
  size_t index = 0;
  std::vector<uint32_t> classes;
};

bool is_folded(const std::string& function) {
  return contains({"count", "sum", "avg", "total"}, function) ||
         statistic_named(function) != nullptr;
}

bool has_plain_shape(const SqlText& text, const Program& program) {
  for (const char* word : {"join", "over", "filter", "with", "values", "union", "except",
                           "intersect", "rowid", "oid", "_rowid_", "random", "randomblob"}) {
    if (text.mentions(word)) {
      return false;
    }
  }
  const auto count = [&](std::string_view opcode) {
    return std::ranges::count(program, opcode, &Instruction::opcode);
  };
  const bool merges_rows =
      count("AggStep") > 0 || text.count("group") > 0 || text[1].is("distinct");
  const bool has_other_aggregate = std::ranges::any_of(program, [](const Instruction& step) {
    const std::string function = step.p4.substr(0, step.p4.find('('));
    return step.opcode == "AggStep" && !is_folded(function) && function != "min" &&
           function != "max";
  });
  return text[0].is("select") && text.count("select") == 1 && !text.reads_unnamed_columns() &&
         count("VOpen") == 1 && count("OpenRead") == 0 && merges_rows && !has_other_aggregate;
}

struct Rewrite {
  std::vector<Replacement> replacements;
  std::vector<Aggregate> aggregates;
  std::vector<SortKey> extremes;
  std::map<size_t, size_t> other_columns; // by the token that names each
};

// The tokens that surely name a result and no column, as both `paid`s after the sum do in
// SELECT sum(paid) AS paid ... ORDER BY paid.
std::set<size_t> alias_tokens(const SqlText& text) {
  std::set<size_t> tokens;
  std::set<std::string> aliases;
  for (size_t at = 0; at < text.size() && !text[at].is("from");) {
    at = text.find_outer(at + 1, {",", "from"});
    const Token& last = text[at - 1];
    if (last.is_identifier() && (text[at - 2].is("as") || text[at - 2].is(")")) &&
        !contains({"end", "isnull", "notnull"}, last.key)) {
      tokens.insert(at - 1);
      aliases.insert(last.key);
    }
  }
  const size_t order = text.find_outer(0, {"order"});
  for (size_t at = order + 2; at < text.size(); at = text.find_outer(at, {","}) + 1) {
    if (text[at].is_identifier() && aliases.contains(text[at].key) &&
        text.find_outer(at, {",", "asc", "desc", "limit", ";"}) == at + 1) {
      tokens.insert(at);
    }
  }
  return tokens;
}

// min(column) or max(column).
std::optional<SortKey> extreme_at(const VirtualTable& table, const SqlText& text, size_t at) {
  if (!(text[at].is("min") || text[at].is("max")) || !text[at + 1].is("(") ||
      !text[at + 3].is(")")) {
    return std::nullopt;
  }
  const tables::Column* column = loaded_column(table, text[at + 2]);
  return column != nullptr ? std::optional(SortKey{column, text[at].is("max")}) : std::nullopt;
}

// The loaded column of count(DISTINCT column), or null.
const tables::Column* distinct_at(const VirtualTable& table, const SqlText& text, size_t at) {
  return text[at].is("count") && text[at + 2].is("distinct") && text[at + 4].is(")")
             ? loaded_column(table, text[at + 3])
             : nullptr;
}

std::optional<Rewrite> rewrite(Connection& connection, const VirtualTable& table,
                               const SqlText& text) {
  Rewrite result;
  const std::set<size_t> aliases = alias_tokens(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string& name = text[at].key;
    if (const auto extreme = extreme_at(table, text, at)) {
      result.extremes.push_back(*extreme);
      at += 3;
      continue;
    }
    const tables::Column* distinct = distinct_at(table, text, at);
    if (!text[at].is_identifier() || !text[at + 1].is("(") || !is_folded(name) ||
        (name == "count" && text[at + 2].is("distinct") && distinct == nullptr)) {
      if (const auto column = column_named(table, text[at]); column && !aliases.contains(at)) {
        result.other_columns[at] = *column;
      }
      continue;
    }
    const TokenRange argument{at + 2, text.items_in(at + 1).back().last};
    Aggregate aggregate{.function = name, .distinct = distinct};
    if (distinct == nullptr && !(name == "count" && text[argument.first].is("*"))) {
      aggregate.measure = Measure::parse(connection, table, text, argument, name == "count");
      if (!aggregate.measure) {
        return std::nullopt;
      }
    }
    const std::string call =
        fmt::format("{}fold(?1, {}, rowid)", own_prefix, result.aggregates.size());
    result.replacements.push_back({{at, argument.last + 1},
                                   name == "count"   ? fmt::format(" coalesce({}, 0)", call)
                                   : name == "total" ? fmt::format(" coalesce({}, 0.0)", call)
                                                     : ' ' + call});
    result.aggregates.push_back(std::move(aggregate));
    at = argument.last;
  }
  return result;
}

Rows rows_to_show(const Classes& classes, const std::vector<SortKey>& extremes) {
  Rows rows(classes.first_rows.begin() + 1, classes.first_rows.end());
  for (const SortKey& extreme : extremes) {
    std::ranges::copy(classes.extreme_rows(extreme), std::back_inserter(rows));
  }
  if (!extremes.empty()) {
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  }
  return rows;
}

} // namespace

std::optional<Statement> fold(Connection& connection, VirtualTable& table, const SqlText& statement,
                              const Program& program) {
  const size_t limit = table.row_count() / 3;
  if (limit == 0 || sqlite3_libversion_number() >= first_version_with_other_sums ||
      !has_plain_shape(statement, program) ||
      column_named(table, {.kind = Token::Kind::word, .key = "rowid"})) {
    return std::nullopt;
  }
  std::optional<Rewrite> plan = rewrite(connection, table, statement);
  if (!plan) {
    return std::nullopt;
  }
  Classes classes(table.row_count());
  const std::vector<TokenRange> settled = sieve(connection, table, statement, classes);
  for (const auto& [first, last] : settled) {
    plan->other_columns.erase(plan->other_columns.lower_bound(first),
                              plan->other_columns.lower_bound(last));
  }
  std::set<size_t> class_columns;
  for (const auto& [token, index] : plan->other_columns) {
    class_columns.insert(index);
  }
  for (const size_t index : class_columns) {
    const tables::Column* column = table.column(index);
    if (column == nullptr || (settled.empty() && column->distinct_count() > limit) ||
        !classes.split_by(*column, limit)) {
      table.narrow_to(settled.empty() ? std::nullopt : std::optional(classes.rows_left()));
      return std::nullopt;
    }
  }
  table.narrow_to(rows_to_show(classes, plan->extremes));
  define_aggregate<Group>(connection, fmt::format("{}fold", own_prefix).c_str(), 3);
  Statement folded = connection.prepare(statement.replaced(plan->replacements));
  if (!plan->aggregates.empty()) {
    sqlite3_bind_pointer(
        folded.handle(), 1, new ClassAggregates(std::move(classes), std::move(plan->aggregates)),
        folder_type, [](void* folder) { delete static_cast<ClassAggregates*>(folder); });
  }
  return folded;
}

} // namespace assay::sql
