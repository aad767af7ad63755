#include "contracts/text_uses.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using sql::SqlText;
using sql::Token;
using sql::TokenRange;

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

bool calculates(const Token& function) {
  return is_any(function, {"abs", "avg", "ceil", "floor", "round", "sign", "sum", "total"});
}

bool passes_text_on(const Token& function) {
  return is_any(function, {"coalesce", "ifnull", "nullif", "max", "min", "trim", "ltrim", "rtrim",
                           "replace"});
}

// The name at `at` with its table, and with the calls and brackets that hand its value on.
TokenRange operand_around(const SqlText& text, size_t at) {
  TokenRange range{at, at + 1};
  while (text[range.first - 1].is(".") && range.first >= 2) {
    range.first -= 2;
  }
  while (text[range.first - 1].is("(") && is_any(text[range.last], {")", ","})) {
    const Token& before = text[range.first - 2];
    const bool is_call =
        before.is_identifier() && !is_any(before, {"where", "having", "when", "and", "or", "not"});
    if (is_call ? !passes_text_on(before) : text[range.last].is(",")) {
      break;
    }
    range = {range.first - (is_call ? 2 : 1), text.items_in(range.first - 1).back().last + 1};
  }
  return range;
}

bool is_calculated_with(const SqlText& text, TokenRange operand) {
  const auto is_arithmetic = [&](size_t at) {
    return is_any(text[at], {"+", "-", "*", "/", "%"}) && !text[at + 1].is(">");
  };
  return is_arithmetic(operand.first - 1) || is_arithmetic(operand.last) ||
         (text[operand.first - 1].is("(") && calculates(text[operand.first - 2]) &&
          is_any(text[operand.last], {")", ","}));
}

// The nearest token of each operand that this one is ordered against.
std::vector<size_t> counterparts(const SqlText& text, TokenRange operand) {
  std::vector<size_t> found;
  size_t after = operand.last + (text[operand.last].is("not") ? 1 : 0);
  if (is_any(text[after], {"<", ">", "between"}) && !is_any(text[after + 1], {"<", ">"})) {
    ++after;
    while (is_any(text[after], {"=", "-", "+", "(", "select"}) || text[after + 1].is(".")) {
      after += text[after + 1].is(".") ? 2 : 1;
    }
    found.push_back(after);
  }
  const size_t before = operand.first - (text[operand.first - 1].is("=") ? 2 : 1);
  if (is_any(text[before], {"<", ">", "between"}) && !is_any(text[before - 1], {"<", ">", "-"})) {
    found.push_back(before - 1);
  }
  return found;
}

bool is_date(const Token& token) {
  const std::string& value = token.value;
  return token.kind == Token::Kind::string
             ? value.size() >= 7 && value.find_first_not_of("0123456789") == 4 && value[4] == '-'
             : is_any(token, {"current_date", "current_timestamp"});
}

} // namespace

bool names(const sql::SqlText& text, const std::string& key) {
  return std::ranges::any_of(text.tokens(), [&](const sql::Token& token) {
    return token.is_identifier() && token.key == key;
  });
}

std::set<std::string>
text_used_as_figures(const SqlText& text, const std::function<Holding(const std::string&)>& holding,
                     bool knows_dates) {
  const auto is_figure = [&](size_t at) {
    const Token& token = text[at];
    if (text[at + 1].is("(")) {
      return calculates(token) || is_any(token, {"count", "length"}) ||
             (knows_dates && is_any(token, {"date", "datetime"}));
    }
    return token.kind == Token::Kind::number || (knows_dates && is_date(token)) ||
           (token.is_identifier() && holding(token.key) == Holding::figures);
  };
  std::set<std::string> columns;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!text[at].is_identifier() || is_any(text[at + 1], {"(", "."}) ||
        is_any(text[at], {"select", "from"})) {
      continue;
    }
    const TokenRange operand = operand_around(text, at);
    const bool is_calculated = is_calculated_with(text, operand);
    const std::vector<size_t> others = counterparts(text, operand);
    const Holding held =
        is_calculated || !others.empty() ? holding(text[at].key) : Holding::unknown;
    if (held == Holding::figures_as_text ||
        (held == Holding::text && (is_calculated || std::ranges::any_of(others, is_figure)))) {
      columns.insert(text[at].value);
    }
  }
  return columns;
}

} // namespace assay::contracts
