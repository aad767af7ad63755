#include "sql/sql_text.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view pragma_prefix = "pragma_";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z') || is_digit(letter) ||
         letter == '_' || letter == '$';
}

size_t size_through(std::string_view rest, std::string_view closer, size_t from) {
  const size_t found = rest.find(closer, from);
  return found == std::string_view::npos ? rest.size() : found + closer.size();
}

size_t blank_size(std::string_view rest) {
  if (rest.starts_with("--")) {
    return size_through(rest, "\n", 2);
  }
  if (rest.starts_with("/*")) {
    return size_through(rest, "*/", 2);
  }
  if (rest.starts_with(byte_order_mark)) {
    return byte_order_mark.size();
  }
  return static_cast<unsigned char>(rest.front()) <= ' ' ? 1 : 0;
}

size_t number_size(std::string_view rest) {
  const auto skip = [&](std::string_view letters, size_t from) {
    return std::min(rest.find_first_not_of(letters, from), rest.size());
  };
  if (rest.starts_with("0x") || rest.starts_with("0X")) {
    return skip("0123456789abcdefABCDEF", 2);
  }
  const size_t size = skip("0123456789.", 0);
  const bool has_exponent = size < rest.size() && (rest[size] == 'e' || rest[size] == 'E');
  return has_exponent ? skip("0123456789", skip("+-", size + 1)) : size;
}

// Returns the token's size.
size_t read_quoted(std::string_view rest, std::string& value) {
  const char closer = rest.front() == '[' ? ']' : rest.front();
  for (size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == closer) {
      if (closer == ']' || at + 1 == rest.size() || rest[at + 1] != closer) {
        return at + 1;
      }
      ++at;
    }
    value += rest[at];
  }
  return rest.size();
}

Token read_token(std::string_view text, size_t begin) {
  const std::string_view rest = text.substr(begin);
  const char first = rest.front();
  Token token{.kind = Token::Kind::symbol, .begin = begin};
  size_t size = 1;
  if (std::string_view("'\"`[").find(first) != std::string_view::npos) {
    token.kind = first == '\'' ? Token::Kind::string : Token::Kind::quoted;
    size = read_quoted(rest, token.value);
  } else {
    if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) {
      token.kind = Token::Kind::number;
      size = number_size(rest);
    } else if (is_word_letter(first)) {
      token.kind = Token::Kind::word;
      size = static_cast<size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin());
    }
    token.value = rest.substr(0, size);
  }
  token.end = begin + size;
  token.key = ascii_lower(token.value);
  return token;
}

std::string quoted(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char letter : text) {
    result.append(letter == mark ? 2 : 1, letter);
  }
  return result + mark;
}

} // namespace

SqlText::SqlText(std::string text) : text_(std::move(text)) {
  for (size_t at = 0; at < text_.size();) {
    const size_t blank = blank_size(std::string_view(text_).substr(at));
    at = blank > 0 ? at + blank : tokens_.emplace_back(read_token(text_, at)).end;
  }
  for (size_t index = 0; index < size(); ++index) {
    const bool is_pragma_argument = (*this)[index - 1].is("(") && (*this)[index + 1].is(")") &&
                                    (*this)[index - 2].key.starts_with(pragma_prefix) &&
                                    tokens_[index].kind == Token::Kind::string;
    if (tokens_[index].may_be_name() && !is_pragma_argument) {
      names_.insert(tokens_[index].key);
    }
  }
}

const Token& SqlText::operator[](size_t index) const {
  static const Token none;
  return index < tokens_.size() ? tokens_[index] : none;
}

bool Token::is_any(std::initializer_list<std::string_view> texts) const {
  return std::ranges::any_of(texts, [&](std::string_view text) { return is(text); });
}

bool SqlText::mentions(std::string_view name) const { return names_.contains(ascii_lower(name)); }

bool SqlText::names_column(std::string_view name) const {
  const std::string key = ascii_lower(name);
  for (size_t at = 0; at < size(); ++at) {
    const size_t first = (*this)[at - 1].is(".") ? at - 2 : at;
    const bool is_table =
        (*this)[first - 1].is("from") || (*this)[first - 1].is("join") || (*this)[at + 1].is(".");
    if (tokens_[at].is_identifier() && tokens_[at].key == key && !is_table) {
      return true;
    }
  }
  return false;
}

size_t SqlText::count(std::string_view keyword) const {
  return static_cast<size_t>(
      std::ranges::count_if(tokens_, [&](const Token& token) { return token.is(keyword); }));
}

bool SqlText::reads_unnamed_columns() const {
  for (size_t index = 0; index < size(); ++index) {
    const Token& token = tokens_[index];
    const Token& before = (*this)[index - 1];
    const bool is_star = token.is("*") && (before.is("select") || before.is("distinct") ||
                                           before.is("all") || before.is(",") || before.is("."));
    if (is_star || token.is("natural") || (before.is("in") && token.may_be_name())) {
      return true;
    }
  }
  return false;
}

std::set<std::string> SqlText::names_in_row_tests() const {
  std::set<std::string> found;
  std::vector<std::pair<size_t, bool>> open; // each parenthesis, and whether it has a comma
  for (size_t index = 0; index < size(); ++index) {
    if (tokens_[index].is("(")) {
      open.emplace_back(index, false);
    } else if (!open.empty() && tokens_[index].is(",")) {
      open.back().second = true;
    } else if (!open.empty() && tokens_[index].is(")")) {
      const bool is_tested = open.back().second && (*this)[index + 1].is("in");
      for (size_t at = open.back().first; is_tested && at < index; ++at) {
        found.insert(tokens_[at].key);
      }
      open.pop_back();
    }
  }
  return found;
}

bool SqlText::calls_pragma() const {
  return std::ranges::any_of(
      names_, [](const std::string& name) { return name.starts_with(pragma_prefix); });
}

bool SqlText::starts_as_a_write() const {
  return contains({"insert", "replace", "update", "delete", "create", "drop", "alter", "vacuum",
                   "reindex", "analyze", "attach", "detach"},
                  (*this)[after_explain()].key);
}

size_t SqlText::token_at(size_t offset) const {
  return std::ranges::upper_bound(tokens_, offset, {}, &Token::end) - tokens_.begin();
}

size_t SqlText::after_explain() const {
  size_t first = 0;
  while ((*this)[first].is(";")) {
    ++first;
  }
  if (!(*this)[first].is("explain")) {
    return first;
  }
  return first + ((*this)[first + 1].is("query") ? 3 : 1);
}

std::vector<TokenRange> SqlText::items_in(size_t open) const {
  std::vector<TokenRange> items;
  size_t first = open + 1;
  size_t at = first;
  for (int depth = 0; at < size() && (depth > 0 || !tokens_[at].is(")")); ++at) {
    depth += static_cast<int>(tokens_[at].is("(")) - static_cast<int>(tokens_[at].is(")"));
    if (depth == 0 && tokens_[at].is(",")) {
      items.push_back({first, at});
      first = at + 1;
    }
  }
  items.push_back({first, at});
  return items;
}

void SqlText::count_arguments(std::map<std::string, int>& most) const {
  std::vector<std::pair<const Token*, int>> open;
  for (size_t index = 0; index < size(); ++index) {
    if (tokens_[index].is("(")) {
      open.emplace_back(&(*this)[index - 1], (*this)[index + 1].is(")") ? 0 : 1);
    } else if (!open.empty() && tokens_[index].is(",")) {
      ++open.back().second;
    } else if (!open.empty() && tokens_[index].is(")")) {
      int& known = most[open.back().first->key];
      known = std::max(known, open.back().second);
      open.pop_back();
    }
  }
}

std::string SqlText::replaced(const std::vector<Replacement>& replacements) const {
  std::string result;
  size_t done = 0;
  for (const auto& [range, text] : replacements) {
    result.append(text_, done, tokens_[range.first].begin - done).append(text);
    done = tokens_[range.last - 1].end;
  }
  return result.append(text_, done);
}

std::string quote_name(std::string_view name) { return quoted(name, '`'); }
std::string quote_identifier(std::string_view name) { return quoted(name, '"'); }
std::string quote_text(std::string_view text) { return quoted(text, '\''); }

} // namespace assay::sql
