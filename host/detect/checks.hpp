// Numbers that carry their own check. All take letters and digits alone, in upper case.
#pragma once

#include <string>
#include <string_view>

namespace assay::detect {

// The ASCII letters and digits of a text, in upper case.
std::string compacted(std::string_view text);
bool is_all_digits(std::string_view text);
// Of digits. Too many for the result wrap around.
unsigned number_in(std::string_view digits);
// With letters counting from 10, as in an IBAN.
unsigned remainder_of(std::string_view number, unsigned divisor);

bool passes_luhn(std::string_view digits);
// Whether it has the prefix and length of a known issuer, and its check digit is right.
bool is_card(std::string_view digits);
// The length of this country's IBANs, or 0.
size_t iban_length(std::string_view country);
bool is_iban(std::string_view compact);

} // namespace assay::detect
