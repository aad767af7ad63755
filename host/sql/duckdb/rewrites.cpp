#include "sql/duckdb/rewrites.hpp"

#include "base/text.hpp"
#include "sql/sql_text.hpp"

#include <algorithm>
#include <array>

namespace assay::sql::duckdb {
namespace {

struct Rewrite {
  std::string_view call; // as the binder reports it
  std::string_view before_call, before_argument, after_argument, after_call;
};
constexpr std::array detours{
    Rewrite{"sum(INTERVAL)", "to_microseconds(CAST(", "epoch_us(", ")", " AS BIGINT))"},
    Rewrite{"sum(TIME)", "to_microseconds(CAST(", "epoch_us(", ")", " AS BIGINT))"},
    Rewrite{"avg(BOOLEAN)", "", "CAST(", " AS INTEGER)", ""},
    Rewrite{"mean(BOOLEAN)", "", "CAST(", " AS INTEGER)", ""}};

// The token after `-> step` or `->> step` at `at`, or `at` itself.
size_t after_pick(const SqlText& text, size_t at) {
  const size_t step = at + (text[at + 2].is(">") ? 3 : 2);
  const bool is_pick =
      text[at].is("-") && text[at + 1].is(">") &&
      (text[step].kind == Token::Kind::string || text[step].kind == Token::Kind::number);
  return is_pick ? step + 1 : at;
}

// What a quoted literal must become so that this cast of it loses nothing.
std::optional<std::string> exact_form(const Json& cast, const std::string& literal) {
  if (type_id(cast) == "DATE") {
    return literal.find(':') == std::string::npos
               ? std::nullopt
               : std::optional("TIMESTAMP " + quote_text(literal));
  }
  const size_t point = literal.find('.');
  const bool is_rounded = is_exact_number(cast) && point != std::string::npos &&
                          literal.size() - point - 1 > scale_of(cast) &&
                          literal.find_first_not_of("-0123456789.") == std::string::npos;
  return is_rounded ? std::optional('(' + literal + ')') : std::nullopt;
}

} // namespace

std::string with_json_picks_bracketed(const SqlText& text) {
  std::string sql = text.text();
  // The tokenizer does not know where DuckDB's other kinds of string end.
  if (sql.find("\\'") != std::string::npos ||
      std::ranges::any_of(text.tokens(), [](const Token& token) {
        return token.kind == Token::Kind::word && token.key.starts_with('$');
      })) {
    return sql;
  }
  for (size_t first = text.size(); first-- > 0;) {
    const Token& before = text[first - 1];
    const bool follows_operator =
        before.is("and") || before.is("or") || before.is("not") || before.is("like") ||
        (before.kind == Token::Kind::symbol && !contains({"(", ",", ".", "[", ":"}, before.key));
    size_t name_end = first + 1;
    while (text[name_end].is(".")) {
      name_end += 2;
    }
    size_t end = name_end;
    while (after_pick(text, end) != end) {
      end = after_pick(text, end);
    }
    if (follows_operator && text[first].is_identifier() && end != name_end) {
      sql.insert(text[end - 1].end, 1, ')').insert(text[first].begin, 1, '(');
    }
  }
  return sql;
}

std::optional<std::string> with_missing_aggregate(const SqlText& text, const DuckDbError& error) {
  const auto* rewrite = std::ranges::find(detours, error.detail("call"), &Rewrite::call);
  const size_t name = text.token_at(error.position());
  if (rewrite == detours.end() || !text[name + 1].is("(")) {
    return std::nullopt;
  }
  const size_t close = text.closing(name + 1);
  size_t last = text[close + 1].is("filter") ? text.closing(close + 2) : close;
  if (text[last + 1].is("over")) {
    last = text[last + 2].is("(") ? text.closing(last + 2) : last + 2;
  }
  const size_t argument = name + (text[name + 2].is("distinct") ? 3 : 2);
  std::string sql = text.text();
  sql.insert(text[last].end, rewrite->after_call);
  sql.insert(text[close].begin, rewrite->after_argument);
  sql.insert(text[argument].begin, rewrite->before_argument);
  return sql.insert(text[name].begin, rewrite->before_call);
}

std::optional<std::string> with_empty_column_as_date(const SqlText& text, const DuckDbError& error,
                                                     const Scope& scope) {
  const std::string_view message = error.what();
  const size_t open = text.token_at(error.position()) + 1;
  if (!message.starts_with("Could not choose") || message.find("DATE") == std::string::npos ||
      !text[open].is("(")) {
    return std::nullopt;
  }
  for (const auto [first, last] : text.items_in(open)) {
    for (const ScopeColumn* column : scope.columns()) {
      if (column->is_empty() && text[last - 1].key == ascii_lower(column->name)) {
        return std::string(text.text()).insert(text[last - 1].end, "::TIMESTAMP");
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> with_exact_literal(const SqlText& text, const Plan& plan) {
  std::set<const Json*> rounding_tests;
  for (const Use& use : plan.uses()) {
    if (rounds_text(use.expression, text)) {
      rounding_tests.insert(&use.holder);
    }
  }
  for (const Use& use : plan.uses()) {
    const Json& value = use.expression["child"];
    if (!is_unwritten_cast(use.expression, text) || !is_a(value, "BOUND_CONSTANT")) {
      continue;
    }
    const size_t start = text.token_at(value["query_location"].count());
    const size_t at = text[start].is("-") ? start + 1 : start;
    // Longer whole numbers are keys, which a double would round.
    constexpr size_t most_digits = 15;
    if (text[at].kind == Token::Kind::number && text[at].value.size() <= most_digits &&
        rounding_tests.contains(&use.holder)) {
      return std::string(text.text()).insert(text[at].end, "::DOUBLE");
    }
    if (const auto form = text[at].kind == Token::Kind::string
                              ? exact_form(use.expression, text[at].value)
                              : std::nullopt) {
      return std::string(text.text()).replace(text[at].begin, text[at].end - text[at].begin, *form);
    }
  }
  return std::nullopt;
}

} // namespace assay::sql::duckdb
