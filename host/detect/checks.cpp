#include "detect/checks.hpp"

#include "detect/words.hpp"

namespace assay::detect {
namespace {

struct Issuer {
  unsigned first; // of the number's first four digits
  unsigned last;
  size_t shortest;
  size_t longest;
};

constexpr std::array<Issuer, 15> issuers{{
    {2200, 2204, 16, 19}, // Mir
    {2221, 2720, 16, 16}, // Mastercard
    {3000, 3059, 14, 16}, // Diners Club
    {3400, 3499, 15, 15}, // American Express
    {3528, 3589, 16, 19}, // JCB
    {3600, 3699, 14, 16}, // Diners Club
    {3700, 3799, 15, 15}, // American Express
    {3800, 3999, 14, 16}, // Diners Club
    {4000, 4999, 13, 13}, // Visa
    {4000, 4999, 16, 16},
    {4000, 4999, 19, 19},
    {5000, 5099, 12, 19}, // Maestro
    {5100, 5599, 16, 16}, // Mastercard
    {5600, 6999, 12, 19}, // Maestro, Discover, UnionPay, RuPay
    {8100, 8299, 16, 19}, // UnionPay, RuPay
}};

// Each country with the length of its IBANs.
constexpr std::string_view iban_lengths =
    "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 "
    "DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 "
    "IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 "
    "MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 "
    "SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30";

} // namespace

std::string compacted(std::string_view text) {
  std::string compact;
  for (const char byte : text) {
    if (is_alphanumeric(byte)) {
      compact += is_lower(byte) ? static_cast<char>(byte - 'a' + 'A') : byte;
    }
  }
  return compact;
}

bool is_all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

unsigned number_in(std::string_view digits) {
  unsigned number = 0;
  for (const char digit : digits) {
    number = number * 10 + static_cast<unsigned>(digit - '0');
  }
  return number;
}

unsigned remainder_of(std::string_view number, unsigned divisor) {
  unsigned rest = 0;
  for (const char byte : number) {
    rest = is_digit(byte) ? rest * 10 + static_cast<unsigned>(byte - '0')
                          : rest * 100 + static_cast<unsigned>(byte - 'A' + 10);
    rest %= divisor;
  }
  return rest;
}

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  for (size_t at = 0; at < digits.size(); ++at) {
    const int digit = (digits[digits.size() - 1 - at] - '0') * (at % 2 == 0 ? 1 : 2);
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 == 0;
}

bool is_card(std::string_view digits) {
  const unsigned prefix = number_in(digits.substr(0, 4));
  const auto issued = [&](const Issuer& issuer) {
    return prefix >= issuer.first && prefix <= issuer.last && digits.size() >= issuer.shortest &&
           digits.size() <= issuer.longest;
  };
  return is_all_digits(digits) && std::ranges::any_of(issuers, issued) && passes_luhn(digits);
}

size_t iban_length(std::string_view country) {
  if (country.size() != 2 || !std::ranges::all_of(country, is_upper)) {
    return 0;
  }
  const size_t at = iban_lengths.find(country);
  return at == std::string_view::npos ? 0 : number_in(iban_lengths.substr(at + 2, 2));
}

bool is_iban(std::string_view compact) {
  return !compact.empty() && compact.size() == iban_length(compact.substr(0, 2)) &&
         is_all_digits(compact.substr(2, 2)) &&
         remainder_of(std::string(compact.substr(4)).append(compact.substr(0, 4)), 97) == 1;
}

} // namespace assay::detect
