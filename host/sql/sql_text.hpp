// SQL text as tokens, cut where SQLite cuts it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace assay::sql {

// Names that start so are Assay's own, and no caller's statement may use them.
constexpr std::string_view own_prefix = "assay__";

struct Token {
  enum class Kind : uint8_t { end, word, quoted, string, number, symbol };

  Kind kind = Kind::end;
  size_t begin = 0;
  size_t end = 0;
  std::string value{}; // without quotes
  std::string key{};   // the value in lower case

  // A keyword, in lower case, or a symbol.
  bool is(std::string_view text) const {
    return (kind == Kind::word || kind == Kind::symbol) && key == text;
  }
  bool is_any(std::initializer_list<std::string_view> texts) const;
  bool is_identifier() const { return kind == Kind::word || kind == Kind::quoted; }
  // Where only a name can stand, SQLite takes a string for one.
  bool may_be_name() const { return is_identifier() || kind == Kind::string; }
};

// The tokens [first, last).
struct TokenRange {
  size_t first;
  size_t last;
};

struct Replacement {
  TokenRange tokens;
  std::string text;
};

class SqlText {
public:
  explicit SqlText(std::string text = {});

  const std::string& text() const { return text_; }
  const std::vector<Token>& tokens() const { return tokens_; }
  size_t size() const { return tokens_.size(); }
  // A token of kind `end` for any index out of range, so looking around needs no checks.
  const Token& operator[](size_t index) const;

  // All that may name a table or a column, in lower case. A pragma function's argument does not.
  const std::set<std::string>& names() const { return names_; }
  bool mentions(std::string_view name) const;
  // As `mentions`, but not as text or as the name of a table.
  bool names_column(std::string_view name) const;
  size_t count(std::string_view keyword) const;
  // Whether it may read columns without naming them.
  bool reads_unnamed_columns() const;
  // The names within each row value that IN tests, as in (a, b) IN (...).
  std::set<std::string> names_in_row_tests() const;
  bool is_pragma() const { return (*this)[after_explain()].is("pragma"); }
  bool calls_pragma() const;
  // For a statement that does not compile: an engine's own error about a write would only mislead.
  bool starts_as_a_write() const;
  // The first token of the statement that EXPLAIN describes, or 0.
  size_t after_explain() const;

  // The comma-separated items of the parenthesis at `open`. The last ends at its closing one.
  std::vector<TokenRange> items_in(size_t open) const;
  size_t closing(size_t open) const { return items_in(open).back().last; }
  // The token that holds this byte, or the first after it.
  size_t token_at(size_t offset) const;
  // Raises each function's entry to the most arguments that it is called with here.
  void count_arguments(std::map<std::string, int>& most) const;
  // `replacements` rise and do not overlap.
  std::string replaced(const std::vector<Replacement>& replacements) const;

private:
  std::string text_;
  std::vector<Token> tokens_;
  std::set<std::string> names_;
};

// In backticks, which SQLite never takes for a string.
std::string quote_name(std::string_view name);
// In double quotes, which both dialects take for a name.
std::string quote_identifier(std::string_view name);
std::string quote_text(std::string_view text);

} // namespace assay::sql
