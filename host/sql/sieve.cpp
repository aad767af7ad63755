#include "sql/sieve.hpp"

#include "sql/measure.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

// What AND joins at the top of a condition.
std::vector<TokenRange> terms_of(const SqlText& text, TokenRange condition) {
  if (text.find_outer(condition.first, {"or", "case"}) < condition.last) {
    return {condition};
  }
  std::vector<TokenRange> terms{condition};
  size_t open_betweens = 0;
  for (size_t at = condition.first; (at = text.find_outer(at, {"and", "between"})) < condition.last;
       ++at) {
    if (text[at].is("between")) {
      ++open_betweens;
    } else if (open_betweens > 0) {
      --open_betweens;
    } else {
      terms.back().last = at;
      terms.push_back({at + 1, condition.last});
    }
  }
  return terms;
}

// Null also if the term may use the alias of a result, which is among the tokens before `from`.
const tables::Column* only_column(const VirtualTable& table, const SqlText& text, TokenRange term,
                                  size_t from) {
  const std::span results(text.tokens().data(), from);
  std::set<size_t> columns;
  for (size_t at = term.first; at < term.last; ++at) {
    const auto is_alias = [&](const Token& token) {
      return token.may_be_name() && token.key == text[at].key;
    };
    if (const auto column = column_named(table, text[at])) {
      columns.insert(*column);
    } else if (text[at].is_identifier() && !text[at + 1].is("(") && !text[at + 1].is(".") &&
               std::ranges::any_of(results, is_alias)) {
      return nullptr;
    }
  }
  return columns.size() == 1 ? table.column(*columns.begin()) : nullptr;
}

std::string_view words_of(const SqlText& text, TokenRange range) {
  const size_t begin = text[range.first].begin;
  return std::string_view(text.text()).substr(begin, text[range.last - 1].end - begin);
}

// Nothing if the term fails on some value, from which another term may be meant to keep it.
std::optional<Rows> passing_rows(Connection& connection, std::string_view from,
                                 std::string_view term) {
  try {
    Statement probe = connection.prepare(fmt::format("SELECT rowid {} ({})", from, term));
    Rows rows;
    while (probe.step()) {
      rows.push_back(probe.integer(0) - 1);
    }
    return rows;
  } catch (const SqliteError&) {
    return std::nullopt;
  }
}

} // namespace

std::vector<TokenRange> sieve(Connection& connection, VirtualTable& table, const SqlText& statement,
                              Classes& classes) {
  const size_t where = statement.find_outer(0, {"where"});
  size_t from = where;
  while (from > 0 && !statement[from].is("from")) {
    --from;
  }
  if (where == statement.size() || from == 0) {
    return {};
  }
  const size_t end = statement.find_outer(where, {"group", "having", "order", "limit", ";"});
  std::vector<std::pair<const tables::Column*, TokenRange>> terms;
  for (const TokenRange term : terms_of(statement, {where + 1, end})) {
    if (const tables::Column* column = only_column(table, statement, term, from)) {
      terms.emplace_back(column, term);
    }
  }
  // The cheap ones first, as they leave fewer values to the others.
  std::ranges::stable_sort(terms, {}, [](const auto& term) { return term.first->entry_count(); });

  std::vector<TokenRange> settled;
  for (const auto& [column, term] : terms) {
    table.narrow_to(classes.one_row_of_each(*column));
    if (const auto rows = passing_rows(connection, words_of(statement, {from, where + 1}),
                                       words_of(statement, term))) {
      classes.keep_alike(*column, *rows);
      settled.push_back(term);
    }
  }
  return settled;
}

} // namespace assay::sql
