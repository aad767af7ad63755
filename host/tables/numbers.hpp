// Numbers as people write them.
#pragma once

#include "tables/value.hpp"

#include <optional>

namespace assay::tables {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// A number that needs no thought: an optional minus, at most 15 digits with no zero leading them,
// and perhaps a decimal point.
struct PlainNumber {
  int64_t digits;
  uint32_t decimals;

  double real() const;
};
std::optional<PlainNumber> plain_number(std::string_view text);

struct Numeral {
  std::string digits{};    // in JSON's syntax
  std::string_view unit{}; // a currency sign or code, or %
  bool is_integer = true;  // written with neither a fraction nor an exponent
  bool is_grouped = false;
  // Digits that a number would lose: a leading zero, a phone number's plus, or more than 64 bits.
  bool is_identifier = false;
};
// Takes signs, accountants' brackets, a unit, and thousands marks in their right places.
std::optional<Numeral> read_numeral(std::string_view text, char decimal_mark);

struct Number {
  Value value;
  bool is_rounded = false;
};
// With `as_real`, a whole number is a real too unless that would round it. Not for an identifier.
Number number_of(const Numeral& numeral, bool as_real);

} // namespace assay::tables
