#include "contracts/text_uses.hpp"

#include "sql/operands.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using sql::SqlText;
using sql::Token;
using sql::TokenRange;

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
