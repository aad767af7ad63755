#include "sql/hints.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace assay::sql {
namespace {

using tables::Hint;
using enum Hint::Comparison;

class TestReader {
public:
  TestReader(const SqlText& text, TokenRange test)
      : text_(text), at_(test.first), end_(test.last) {}

  std::vector<Hint> read() {
    std::vector<Hint> hints = read_operands();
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

  // All of its literals are of one kind.
  std::vector<Hint> read_list() {
    Hint list{.comparison = one_of};
    do {
      const Hint item = with_literal(equal);
      is_whole_ = is_whole_ && (list.values.empty() || item.is_text == list.is_text);
      list.is_text = item.is_text;
      list.values.push_back(item.value);
    } while (take(","));
    is_whole_ = take(")") && is_whole_;
    return {std::move(list)};
  }

  std::vector<Hint> read_operands() {
    if (take("in")) {
      return take("(") ? read_list() : std::vector<Hint>{};
    }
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

// The tokenizer is SQLite's, and would cut a list, a nested comment or an escaped string otherwise.
bool is_one_plain_select(const SqlText& text) {
  return text[0].is("select") && text.count("select") == 1 && text.count("from") == 1 &&
         text.text().find_first_of("[{$\\`") == std::string::npos &&
         text.text().find("/*") == std::string::npos &&
         std::ranges::none_of(text.tokens(), [](const Token& token) {
           return token.key == "rowid" ||
                  token.is_any({"collate", "sample", "tablesample", "table", "pivot", "unpivot",
                                "summarize", "describe", "union", "except", "intersect"});
         });
}

bool ends_conditions(const Token& token) {
  return token.kind == Token::Kind::end ||
         token.is_any({";", "group", "order", "limit", "offset", "having", "qualify", "window"});
}

std::vector<TokenRange> conjuncts(const SqlText& text, TokenRange clause) {
  std::vector<TokenRange> parts;
  int depth = 0;
  bool is_in_between = false;
  for (size_t first = clause.first, at = first;; ++at) {
    const Token& token = text[at < clause.last ? at : text.size()];
    // After a dot, even a keyword is a name.
    if (token.kind != Token::Kind::end && text[at - 1].is(".")) {
      continue;
    }
    depth += token.is_any({"(", "case"}) ? 1 : token.is_any({")", "end"}) ? -1 : 0;
    if (depth < 0 || (depth == 0 && token.is("or"))) {
      return {};
    }
    if (token.kind == Token::Kind::end || (depth == 0 && ends_conditions(token))) {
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

std::vector<Hint> read_comparison(const SqlText& text, TokenRange tokens) {
  return TestReader(text, tokens).read();
}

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
  for (auto [first, last] : conjuncts(text, {at + 1, text.size()})) {
    first += text[first + 1].is(".") && text[first].key == alias.key ? 2 : 0;
    const Token& name = text[first];
    const auto column = std::ranges::find_if(columns, [&](const tables::ColumnName& each) {
      return ascii_lower(each.name) == name.key;
    });
    if (!name.is_identifier() || name.is_any({"true", "false", "null"}) ||
        column == columns.end() || column->masked) {
      continue;
    }
    for (Hint& hint : read_comparison(text, {first + 1, last})) {
      // A file's reader takes no list.
      if (hint.comparison != one_of) {
        hint.column = column - columns.begin();
        hints.push_back(std::move(hint));
      }
    }
  }
  return hints;
}

} // namespace assay::sql
