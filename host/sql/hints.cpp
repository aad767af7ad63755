#include "sql/hints.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace assay::sql {
namespace {

using tables::Hint;
using enum Hint::Comparison;

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

// The tokenizer is SQLite's, and would cut a list, a nested comment or an escaped string otherwise.
bool is_one_plain_select(const SqlText& text) {
  return text[0].is("select") && text.count("select") == 1 && text.count("from") == 1 &&
         text.text().find_first_of("[{$\\`") == std::string::npos &&
         text.text().find("/*") == std::string::npos &&
         std::ranges::none_of(text.tokens(), [](const Token& token) {
           return token.key == "rowid" ||
                  is_any(token, {"collate", "sample", "tablesample", "table", "pivot", "unpivot",
                                 "summarize", "describe", "union", "except", "intersect"});
         });
}

// The parts of the WHERE clause that starts at `first`, if they are joined by AND alone.
std::vector<TokenRange> conjuncts(const SqlText& text, size_t first) {
  std::vector<TokenRange> parts;
  int depth = 0;
  bool is_in_between = false;
  for (size_t at = first;; ++at) {
    const Token& token = text[at];
    // After a dot, even a keyword is a name.
    if (token.kind != Token::Kind::end && text[at - 1].is(".")) {
      continue;
    }
    depth += is_any(token, {"(", "case"}) ? 1 : is_any(token, {")", "end"}) ? -1 : 0;
    if (depth < 0 || (depth == 0 && token.is("or"))) {
      return {};
    }
    if (token.kind == Token::Kind::end ||
        (depth == 0 && is_any(token, {";", "group", "order", "limit", "offset", "having", "qualify",
                                      "window"}))) {
      parts.push_back({first, at});
      return parts;
    }
    if (depth == 0 && token.is("between")) {
      is_in_between = true;
    } else if (depth == 0 && token.is("and") && !std::exchange(is_in_between, false)) {
      parts.push_back({std::exchange(first, at + 1), at});
    }
  }
}

class TestReader {
public:
  TestReader(const SqlText& text, TokenRange test)
      : text_(text), at_(test.first), end_(test.last) {}

  // `qualifiers` may stand before a column's name.
  std::vector<Hint> read(const std::set<std::string>& qualifiers,
                         const std::vector<tables::ColumnName>& columns) {
    if (text_[at_ + 1].is(".") && qualifiers.contains(text_[at_].key)) {
      at_ += 2;
    }
    const Token& name = text_[at_++];
    const auto column = std::ranges::find_if(columns, [&](const tables::ColumnName& each) {
      return ascii_lower(each.name) == name.key;
    });
    if (!name.is_identifier() || is_any(name, {"true", "false", "null"}) ||
        column == columns.end() || column->masked) {
      return {};
    }
    std::vector<Hint> hints = read_comparison();
    for (Hint& hint : hints) {
      hint.column = column - columns.begin();
    }
    return at_ == end_ && is_whole_ ? hints : std::vector<Hint>{};
  }

private:
  bool take(std::string_view word) {
    const bool is_next = text_[at_].is(word);
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  // A number or a string, which may be a DATE or a TIMESTAMP.
  Hint with_literal(Hint::Comparison comparison) {
    const bool is_negative = take("-");
    const bool is_date = !is_negative && take("date");
    const bool is_typed = is_date || (!is_negative && take("timestamp"));
    const Token& literal = text_[at_++];
    const bool is_string = literal.kind == Token::Kind::string;
    is_whole_ = is_whole_ && (is_string ? !is_negative && (!is_date || literal.value.size() == 10)
                                        : literal.kind == Token::Kind::number && !is_typed);
    return {.comparison = comparison,
            .value = (is_negative ? "-" : "") + literal.value,
            .is_text = is_string && !is_typed};
  }

  std::vector<Hint> read_comparison() {
    if (take("is")) {
      const bool is_negated = take("not");
      is_whole_ = take("null");
      return {{.comparison = is_negated ? not_null : is_null}};
    }
    if (take("between")) {
      Hint low = with_literal(at_least);
      is_whole_ = take("and") && is_whole_;
      return {std::move(low), with_literal(at_most)};
    }
    // A symbol is one character.
    if (take("<")) {
      return {with_literal(take("=") ? at_most : less)};
    }
    if (take(">")) {
      return {with_literal(take("=") ? at_least : greater)};
    }
    if (take("=")) {
      return {with_literal(equal)};
    }
    return {};
  }

  const SqlText& text_;
  size_t at_;
  size_t end_;
  bool is_whole_ = true;
};

} // namespace

std::vector<Hint> hints_of(const SqlText& text, const std::set<std::string>& table_names,
                           const std::vector<tables::ColumnName>& columns) {
  if (!is_one_plain_select(text)) {
    return {};
  }
  size_t at = 0;
  while (at < text.size() && !text[at].is("from")) {
    ++at;
  }
  const Token& table = text[++at];
  at += text[at + 1].is("as") ? 2 : 1;
  const Token& alias = text[at].is("where") ? table : text[at++];
  if (!table.is_identifier() || !table_names.contains(table.key) || !text[at].is("where")) {
    return {};
  }
  std::vector<Hint> hints;
  for (const TokenRange& test : conjuncts(text, at + 1)) {
    for (Hint& hint : TestReader(text, test).read({alias.key}, columns)) {
      hints.push_back(std::move(hint));
    }
  }
  return hints;
}

} // namespace assay::sql
