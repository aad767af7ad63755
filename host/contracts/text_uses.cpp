#include "contracts/text_uses.hpp"

#include "base/text.hpp"
#include "sql/operands.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using sql::SqlText;
using sql::Token;
using sql::TokenRange;

// The nearest token of each operand that this one is ordered against.
std::vector<size_t> ordered_against(const SqlText& text, TokenRange operand) {
  std::vector<size_t> found;
  for (const sql::Counterpart& other : comparands(text, operand)) {
    size_t at = other.at;
    while (at > operand.first &&
           (is_any(text[at], {"-", "+", "(", "select"}) || text[at + 1].is("."))) {
      at += text[at + 1].is(".") ? 2 : 1;
    }
    if (contains({"<", "<=", ">", ">=", "between"}, other.sign)) {
      found.push_back(at);
    }
  }
  return found;
}

bool is_date(const Token& token) {
  return token.kind == Token::Kind::string
             ? starts_with_year(token.value) && tables::WrittenDate::read(token.value)
             : is_any(token, {"current_date", "current_timestamp"});
}

size_t closer_of(const SqlText& text, size_t open) { return text.items_in(open).back().last; }

std::string spelled(const SqlText& text, TokenRange range) {
  const size_t begin = text[range.first].begin;
  return text.text().substr(begin, text[range.last - 1].end - begin);
}

// Whether a subquery that the token at `at` is outside of gives its name to another value.
bool is_alias(const SqlText& text, size_t at) {
  if (text[at - 1].is(".") && text[at - 2].key == "data") {
    return false;
  }
  for (size_t open = 0; open < text.size(); ++open) {
    if (!text[open].is("(") || !text[open + 1].is("select") ||
        !is_any(text[open - 1], {"from", "join", "as"}) ||
        (open < at && at < closer_of(text, open))) {
      continue;
    }
    size_t handed_on_until = 0;
    const size_t end = std::min(text.find_outer(open + 1, {"from"}), closer_of(text, open));
    for (size_t name = open; name < end; ++name) {
      if (!text[name].is_identifier() || text[name].key != text[at].key) {
        continue;
      }
      if (text[name - 1].is("as") && handed_on_until != name - 1) {
        return true;
      }
      handed_on_until = operand_around(text, name).last;
    }
  }
  return false;
}

Holding held_at(const SqlText& text, size_t at, const HoldingOf& holding) {
  return text[at].is_identifier() && !is_alias(text, at) ? holding(text[at].key) : Holding{};
}

bool gives_number(const Token& function) {
  return calculates(function) ||
         is_any(function, {"count", "instr", "julianday", "length", "unixepoch"});
}

// Whether a column of text may be out of order against the operand whose nearest token is `at`.
bool misorders(const SqlText& text, const Holding& column, size_t at, const HoldingOf& holding) {
  const Token& token = text[at];
  if (text[at + 1].is("(")) {
    return gives_number(token) || is_any(token, {"date", "datetime"});
  }
  if (token.kind == Token::Kind::number || is_date(token)) {
    return true;
  }
  Holding other = held_at(text, at, holding);
  if (token.kind == Token::Kind::string) {
    if (starts_with_year(token.value)) {
      return column.kind != Holding::periods;
    }
    other = {is_numeral(token.value) ? Holding::numerals : Holding::text, shape_of(token.value)};
  }
  return other.kind == Holding::numbers || other.kind == Holding::dates ||
         (column.kind == Holding::numerals && other.kind == Holding::numerals &&
          (column.shape.empty() || column.shape != other.shape));
}

// A comparison converts the other side to the type of a bare column, and of nothing else. So a
// column of dates can be held against a year.
enum class Sort : uint8_t { unknown, number_column, year, number, text, date, date_column };

bool is_sign(const Token& token) { return is_any(token, {"<", ">", "=", "!"}); }

bool bounds_operand(const Token& token) {
  return token.kind == Token::Kind::end || is_sign(token) ||
         is_any(token,
                {",",    ";",      "and",      "as",        "between", "by",    "case", "else",
                 "end",  "except", "from",     "group",     "having",  "in",    "is",   "join",
                 "like", "limit",  "distinct", "intersect", "not",     "on",    "or",   "order",
                 "then", "select", "union",    "when",      "where",   "inner", "left", "cross"});
}

TokenRange operand_from(const SqlText& text, size_t first) {
  size_t last = first;
  while (!bounds_operand(text[last]) && !text[last].is(")")) {
    last = (text[last].is("(") ? closer_of(text, last) : last) + 1;
  }
  return {first, last};
}

TokenRange operand_until(const SqlText& text, size_t last) {
  size_t first = last;
  for (int depth = 0; first > 0; --first) {
    const Token& token = text[first - 1];
    if (depth == 0 && (bounds_operand(token) || token.is("("))) {
      break;
    }
    depth += static_cast<int>(token.is(")")) - static_cast<int>(token.is("("));
  }
  return {first, last};
}

bool is_mixed(Sort one, Sort other) {
  const auto [number, rest] = std::minmax(one, other);
  return (number == Sort::number_column && rest >= Sort::date) ||
         (number == Sort::year && (rest == Sort::text || rest == Sort::date)) ||
         (number == Sort::number && rest >= Sort::text);
}

Sort sort_of(const SqlText& text, TokenRange range, const HoldingOf& holding);

Sort sort_of_call(const SqlText& text, size_t call, const HoldingOf& holding) {
  if (is_any(text[call], {"coalesce", "ifnull", "max", "min", "nullif"})) {
    const std::vector<TokenRange> items = text.items_in(call + 1);
    Sort inner = sort_of(text, items.front(), holding);
    inner = inner == Sort::number_column ? Sort::number
            : inner == Sort::date_column ? Sort::date
                                         : inner;
    // As in coalesce(n, '') = ''.
    return items.size() > 1 && is_mixed(inner, sort_of(text, items.back(), holding)) ? Sort::unknown
                                                                                     : inner;
  }
  if (is_any(text[call], {"format", "lower", "printf", "replace", "strftime", "substr", "substring",
                          "time", "trim", "upper"})) {
    return Sort::text;
  }
  return is_any(text[call], {"date", "datetime"}) ? Sort::date
         : gives_number(text[call])               ? Sort::number
                                                  : Sort::unknown;
}

Sort sort_of(const SqlText& text, TokenRange range, const HoldingOf& holding) {
  auto [first, last] = range;
  while (text[first].is("(") && closer_of(text, first) + 1 == last) {
    ++first;
    --last;
  }
  if (first >= last || operand_from(text, first).last != last ||
      text.find_outer(first, {"|"}) < last) {
    return Sort::unknown;
  }
  if (text.find_outer(first, {"+", "-", "*", "/", "%"}) < last) {
    return Sort::number;
  }
  if (text[first + 1].is("(") && closer_of(text, first + 1) + 1 == last) {
    return sort_of_call(text, first, holding);
  }
  const Token& token = text[last - 1];
  if (last != first + 1 && !text[last - 2].is(".")) {
    return Sort::unknown;
  }
  if (token.kind == Token::Kind::number) {
    return token.value.size() == 4 ? Sort::year : Sort::number;
  }
  if (is_date(token) || token.kind == Token::Kind::string) {
    return is_date(token) ? Sort::date : Sort::text;
  }
  const Holding::Kind kind = held_at(text, last - 1, holding).kind;
  return kind == Holding::numbers ? Sort::number_column
         : kind == Holding::dates ? Sort::date_column
                                  : Sort::unknown;
}

// What the operand that ends at `at` is compared with.
std::vector<TokenRange> right_sides(const SqlText& text, size_t at) {
  at += text[at].is("not") ? 1 : 0;
  if (text[at].is("between")) {
    const TokenRange low = operand_from(text, at + 1);
    return {low, operand_from(text, low.last + 1)};
  }
  if (text[at].is("in") && text[at + 1].is("(")) {
    return text.items_in(at + 1);
  }
  std::string sign;
  for (; is_sign(text[at]); ++at) {
    sign += text[at].key;
  }
  return sign.empty() || sign == "<<" || sign == ">>" ? std::vector<TokenRange>()
                                                      : std::vector{operand_from(text, at)};
}

// Without the tables' names, and without the min and max that pick one of a column's values.
std::string for_one_row(const SqlText& text, TokenRange value) {
  std::string sql;
  for (size_t at = value.first; at < value.last; ++at) {
    const bool picks = is_any(text[at], {"min", "max"}) && text[at + 1].is("(") &&
                       text.items_in(at + 1).size() == 1;
    if (!picks && !text[at].is(".") && !text[at + 1].is(".")) {
      sql += !sql.empty() && text[at].begin > text[at - 1].end ? " " : "";
      sql += spelled(text, {at, at + 1});
    }
  }
  return sql;
}

} // namespace

bool names(const sql::SqlText& text, const std::string& key) {
  return std::ranges::any_of(text.tokens(), [&](const sql::Token& token) {
    return token.is_identifier() && token.key == key;
  });
}

std::string shape_of(std::string_view numeral) {
  std::string shape;
  for (const char letter : numeral) {
    shape += tables::is_digit(letter) ? "[0-9]" : std::string(1, letter);
  }
  // Negative numbers sort backwards.
  return numeral.find_first_of("-(eE") == std::string_view::npos ? shape : "";
}

bool is_numeral(std::string_view text) {
  return tables::read_numeral(text, '.') || tables::read_numeral(text, ',');
}

bool starts_with_year(std::string_view text) {
  return text.size() >= 7 && text.find_first_not_of("0123456789") == 4 && text[4] == '-';
}

std::set<std::string> text_used_as_figures(const SqlText& text, const HoldingOf& holding) {
  std::set<std::string> columns;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!text[at].is_identifier() || is_any(text[at + 1], {"(", "."}) ||
        is_any(text[at], {"select", "from"})) {
      continue;
    }
    const TokenRange operand = operand_around(text, at);
    const bool is_calculated = is_calculated_with(text, operand);
    const std::vector<size_t> others = ordered_against(text, operand);
    const Holding held = is_calculated || !others.empty() ? held_at(text, at, holding) : Holding{};
    const auto is_misordered = [&](size_t other) { return misorders(text, held, other, holding); };
    const bool is_text = held.kind > Holding::dates ||
                         (held.kind == Holding::dates && !text[operand.first].is("replace"));
    if (held.kind == Holding::figures_as_text || (is_text && is_calculated) ||
        (held.kind > Holding::dates && std::ranges::any_of(others, is_misordered))) {
      columns.insert(text[at].value);
    }
  }
  return columns;
}

std::set<std::string> mixed_comparisons(const SqlText& text, const HoldingOf& holding) {
  std::set<std::string> found;
  for (size_t at = 1; at < text.size(); ++at) {
    // The ends of -> and ->> are no signs.
    if (bounds_operand(text[at - 1]) || text[at - 1].is("-")) {
      continue;
    }
    for (const TokenRange& right : right_sides(text, at)) {
      const TokenRange left = operand_until(text, at);
      const bool is_in_json_path = is_sign(text[left.first - 1]) || is_sign(text[right.last]);
      if (!is_in_json_path &&
          is_mixed(sort_of(text, left, holding), sort_of(text, right, holding))) {
        found.insert("`" + spelled(text, left) + "` with `" + spelled(text, right) + "`");
        break;
      }
    }
  }
  return found;
}

std::map<std::string, std::string> values_read_as_dates(const SqlText& text) {
  std::map<std::string, std::string> days;
  std::set<std::string> tested;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_date_function(text[at]) || !text[at + 1].is("(")) {
      continue;
    }
    const std::vector<TokenRange> arguments = text.items_in(at + 1);
    const size_t place = text[at].is("strftime") ? 1 : 0;
    if (place >= arguments.size() || text[at + 2].is(")") ||
        is_alias(text, arguments[place].last - 1)) {
      continue;
    }
    const std::string value = for_one_row(text, arguments[place]);
    // Only the first modifier can say how to read the value, as 'unixepoch' does.
    const Token& modifier = text[arguments[place].last + 1];
    const bool says_how =
        place + 1 < arguments.size() && (modifier.key == "unixepoch" || modifier.key == "auto");
    days[value] = "julianday(" + value + (says_how ? ", '" + modifier.key + "')" : ")");
    if (is_any(text[arguments.back().last + 1], {"is", "isnull", "notnull"}) ||
        (text[at - 1].is("(") && is_any(text[at - 2], {"coalesce", "ifnull"}))) {
      tested.insert(value);
    }
  }
  std::erase_if(days, [&](const auto& day) { return tested.contains(day.first); });
  return days;
}

} // namespace assay::contracts
