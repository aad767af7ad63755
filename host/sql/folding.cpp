#include "sql/folding.hpp"

#include "base/text.hpp"
#include "sql/functions.hpp"
#include "sql/measure.hpp"
#include "sql/sieve.hpp"

#include <algorithm>
#include <cmath>

namespace assay::sql {
namespace {

// From this version on, SQLite's sum() corrects its rounding.
constexpr int first_version_with_other_sums = 3043000;

struct Total {
  double sum = 0;
  int64_t count = 0;

  void add(double value) {
    if (!std::isnan(value)) {
      sum += value;
      ++count;
    }
  }
};

// One call of count, sum, avg or total.
struct Aggregate {
  std::string function;
  std::optional<Measure> measure; // none for count(*)
  std::vector<Total> totals{};    // by class
  std::vector<double> values{};   // by row, once a group of several classes needs them
};

class Folder {
public:
  Folder(Classes classes, std::vector<Aggregate> aggregates)
      : classes_(std::move(classes)), aggregates_(std::move(aggregates)) {}

  // 0 for a row that SQLite sees only for its min or max.
  uint32_t class_led_by(int64_t rowid) const {
    const uint32_t own = classes_.of_row.at(rowid - 1);
    return classes_.first_rows[own] == rowid - 1 ? own : 0;
  }

  Value result(size_t index, const std::vector<uint32_t>& group) {
    Aggregate& aggregate = aggregates_.at(index);
    if (aggregate.totals.empty()) {
      total_classes(aggregate);
    }
    Total total;
    for (const uint32_t member : group) {
      total.sum += aggregate.totals[member].sum;
      total.count += aggregate.totals[member].count;
    }
    if (aggregate.function == "count") {
      return Value::of(total.count);
    }
    if (total.count == 0) {
      return {};
    }
    const bool is_integer = aggregate.measure->is_integer();
    const double sum = is_integer || group.size() == 1 ? total.sum : in_row_order(aggregate, group);
    if (aggregate.function == "avg") {
      return Value::of(sum / static_cast<double>(total.count));
    }
    return aggregate.function == "sum" && is_integer ? Value::of(static_cast<int64_t>(sum))
                                                     : Value::of(sum);
  }

private:
  template <typename Use> void each_block(Measure& measure, Use use) const {
    const size_t rows = classes_.of_row.size();
    for (size_t first = 0; first < rows; first += Measure::block_rows) {
      use(first, measure.evaluate(first, std::min(Measure::block_rows, rows - first)));
    }
  }

  void total_classes(Aggregate& aggregate) const {
    aggregate.totals.resize(classes_.first_rows.size());
    Total* totals = aggregate.totals.data();
    if (!aggregate.measure) {
      for (const uint32_t member : classes_.of_row) {
        ++totals[member].count;
      }
      return;
    }
    each_block(*aggregate.measure, [&](size_t first, std::span<const double> values) {
      for (const uint32_t* member = &classes_.of_row[first]; const double value : values) {
        totals[*member++].add(value);
      }
    });
  }

  double in_row_order(Aggregate& aggregate, const std::vector<uint32_t>& group) {
    if (aggregate.values.empty()) {
      aggregate.values.reserve(classes_.of_row.size());
      each_block(*aggregate.measure, [&](size_t, std::span<const double> values) {
        aggregate.values.insert(aggregate.values.end(), values.begin(), values.end());
      });
    }
    if (!members_) {
      members_.emplace(classes_.of_row, classes_.first_rows.size());
    }
    Rows rows;
    for (const uint32_t member : group) {
      std::ranges::copy((*members_)[member], std::back_inserter(rows));
    }
    Total total;
    each_rising(rows, [&](size_t row) { total.add(aggregate.values[row]); });
    return total.sum;
  }

  // Many rows are put in order faster by a bit for each than by a sort.
  template <typename Use> void each_rising(Rows& rows, Use use) const {
    constexpr size_t bits = 64;
    const size_t words = classes_.of_row.size() / bits + 1;
    if (rows.size() * 16 < words) {
      std::ranges::sort(rows);
      std::ranges::for_each(rows, use);
      return;
    }
    std::vector<uint64_t> present(words);
    for (const uint32_t row : rows) {
      present[row / bits] |= uint64_t{1} << (row % bits);
    }
    for (size_t index = 0; index < words; ++index) {
      for (uint64_t word = present[index]; word != 0; word &= word - 1) {
        use(index * bits + static_cast<size_t>(std::countr_zero(word)));
      }
    }
  }

  Classes classes_;
  std::vector<Aggregate> aggregates_;
  std::optional<Buckets> members_;
};

constexpr const char* folder_type = "assay.folder";

// The aggregate that SQLite runs, as fold(folder, index, rowid).
struct Group {
  void add(std::span<sqlite3_value*> arguments) {
    if (folder == nullptr) {
      folder = static_cast<Folder*>(sqlite3_value_pointer(arguments[0], folder_type));
      index = static_cast<size_t>(sqlite3_value_int(arguments[1]));
    }
    if (const uint32_t led = folder->class_led_by(sqlite3_value_int64(arguments[2])); led != 0) {
      classes.push_back(led);
    }
  }
  void finish(sqlite3_context* context) const {
    set_result(context, folder->result(index, classes));
  }

  Folder* folder = nullptr;
  size_t index = 0;
  std::vector<uint32_t> classes;
};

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
    return step.opcode == "AggStep" && !contains({"count", "sum", "avg", "total", "min", "max"},
                                                 step.p4.substr(0, step.p4.find('(')));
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
  const auto index = column_named(table, text[at + 2]);
  return index && table.column(*index) != nullptr
             ? std::optional(SortKey{table.column(*index), text[at].is("max")})
             : std::nullopt;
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
    if (!text[at].is_identifier() || !text[at + 1].is("(") ||
        !contains({"count", "sum", "avg", "total"}, name) ||
        (name == "count" && text[at + 2].is("distinct"))) {
      if (const auto column = column_named(table, text[at]); column && !aliases.contains(at)) {
        result.other_columns[at] = *column;
      }
      continue;
    }
    const TokenRange argument{at + 2, text.items_in(at + 1).back().last};
    Aggregate aggregate{name, Measure::parse(connection, table, text, argument, name == "count")};
    if (!aggregate.measure && !(name == "count" && text[argument.first].is("*"))) {
      return std::nullopt;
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
    sqlite3_bind_pointer(folded.handle(), 1,
                         new Folder(std::move(classes), std::move(plan->aggregates)), folder_type,
                         [](void* folder) { delete static_cast<Folder*>(folder); });
  }
  return folded;
}

} // namespace assay::sql
