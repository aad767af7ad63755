#include "sql/operands.hpp"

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

} // namespace assay::sql
