#include "sql/operands.hpp"

#include "tables/dates.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

bool passes_text_on(const Token& function) {
  return is_any(function, {"coalesce", "ifnull", "nullif", "max", "min", "trim", "ltrim", "rtrim",
                           "replace"});
}

} // namespace

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

bool calculates(const Token& function) {
  return is_any(function, {"abs", "avg", "ceil", "floor", "round", "sign", "sum", "total"});
}

bool is_date_function(const Token& function) {
  return is_any(function, {"date", "time", "datetime", "julianday", "unixepoch", "strftime"});
}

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

bool is_comparison(const Token& token) {
  return token.is("between") || token.is("in") ||
         (token.kind == Token::Kind::symbol && token.key.find_first_of("<>=!") == 0);
}

std::vector<Counterpart> comparands(const SqlText& text, TokenRange operand) {
  std::vector<Counterpart> found;
  const size_t after = operand.last + (text[operand.last].is("not") ? 1 : 0);
  std::string sign;
  for (size_t at = after; text[at].kind == Token::Kind::symbol && is_comparison(text[at]); ++at) {
    sign += text[at].key;
  }
  if (!sign.empty()) {
    found.push_back({after + sign.size(), sign, sign == ">=" || sign == "<"});
  } else if (text[after].is("between")) {
    found = {{after + 1, "between", true}, {text.find_outer(after, {"and"}) + 1, "between", false}};
  } else if (text[after].is("in") && text[after + 1].is("(")) {
    for (const TokenRange& item : text.items_in(after + 1)) {
      found.push_back({item.first, "in", false});
    }
  }
  size_t before = operand.first - 1;
  for (sign.clear(); is_comparison(text[before]); --before) {
    sign.insert(0, text[before].key);
  }
  if (!sign.empty()) {
    found.push_back({before, sign, sign == "<=" || sign == ">"});
  }
  return found;
}

Day day_in(const SqlText& text, const Counterpart& counterpart) {
  const Token& token = text[counterpart.at];
  if (token.kind == Token::Kind::number) {
    // A year comes before all of its dates. 2026-02-01 without its quotes is a subtraction.
    const bool is_right = counterpart.starts_a_range && token.value.size() <= 4 &&
                          !is_any(text[counterpart.at + 1], {"-", "/"});
    return is_right ? Day::none : Day::miswritten;
  }
  const auto date = tables::WrittenDate::read(token.value);
  if (token.kind != Token::Kind::string || !date || date->has_time()) {
    return Day::none;
  }
  return date->is_iso() ? Day::iso : Day::miswritten;
}

} // namespace assay::sql
