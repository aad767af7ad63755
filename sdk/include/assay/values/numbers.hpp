// Numbers as people write them.
#pragma once

#include <assay/values/ascii.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace assay::values {

// A double keeps this many digits, whatever they are.
constexpr size_t exact_digits = 15;

// A number that needs no thought: an optional minus, at most 15 digits with no zero leading them,
// and perhaps a decimal mark.
struct PlainNumber {
  int64_t digits;
  uint32_t decimals;

  double real() const;
};

inline std::optional<PlainNumber> plain_number(std::string_view text, char mark = '.') {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.empty() || text.size() > exact_digits || !is_digit(text[0]) ||
      (text[0] == '0' && (text.size() > 1 ? text[1] != mark : is_negative))) {
    return std::nullopt;
  }
  PlainNumber number{0, 0};
  for (size_t index = 0; index < text.size(); ++index) {
    if (is_digit(text[index])) {
      number.digits = number.digits * 10 + (text[index] - '0');
    } else if (text[index] == mark && number.decimals == 0 && index + 1 < text.size()) {
      number.decimals = text.size() - index - 1;
    } else {
      return std::nullopt;
    }
  }
  number.digits = is_negative ? -number.digits : number.digits;
  return number;
}

struct Numeral {
  std::string digits{};    // in JSON's syntax
  std::string_view unit{}; // a currency sign or code, or %
  bool is_integer = true;  // written with neither a fraction nor an exponent
  bool is_grouped = false;
  // Digits that a number would lose: a leading zero, a phone number's plus, or more than 64 bits.
  bool is_identifier = false;

  // Nothing unless it is written as an integer and fits.
  std::optional<int64_t> integer() const;
  // The nearest double.
  double real() const;
  // Whether that loses digits.
  bool is_rounded_as_real() const;
};
// Takes signs, accountants' brackets, a unit, and thousands marks in their right places.
std::optional<Numeral> read_numeral(std::string_view text, char decimal_mark);

} // namespace assay::values
