#include "scanning.hpp"

#include <assay/values/numbers.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace assay::values {
namespace {

using Words = std::initializer_list<std::string_view>;
const Words spaces{" ", "\u00A0", "\u202F", "\u2009"};
const Words minus_signs{"-", "\u2212"};
const Words group_marks{",", ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
const Words units{"%",  "US$", "R$", "$",   "€",   "£",   "¥",   "₹",   "₩",   "₽", "₺",
                  "zł", "Kč",  "kr", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD"};

// Both remove the first of `words` that stands at their end of `text`, and return it.
std::string_view take_front(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (text.starts_with(word.front()) && text.starts_with(word)) {
      text.remove_prefix(word.size());
      return word;
    }
  }
  return {};
}

std::string_view take_back(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (text.ends_with(word.back()) && text.ends_with(word)) {
      text.remove_suffix(word.size());
      return word;
    }
  }
  return {};
}

void strip_spaces(std::string_view& text) {
  while (!take_front(text, spaces).empty() || !take_back(text, spaces).empty()) {
  }
}

// A short way out for the commonest cells that end in a digit: dates, times and codes.
bool is_code(std::string_view text) {
  if (text[0] >= 'A' && text[0] <= 'z') {
    return take_front(text, units).empty();
  }
  const bool has_digits = !take_digits(text).empty();
  return has_digits && text.size() > 1 && (text[0] == '-' || text[0] == '/' || text[0] == ':');
}

// Leaves the digits and their marks in `text`.
void take_sign_and_unit(std::string_view& text, Numeral& numeral, bool& has_plus) {
  const auto is_bare = [&] {
    return !text.empty() && is_digit(text.front()) && is_digit(text.back());
  };
  if (is_bare()) {
    return;
  }
  const auto take_unit = [&] {
    if (is_bare()) {
      return;
    }
    strip_spaces(text);
    if (numeral.unit.empty()) {
      numeral.unit = take_back(text, units);
    }
    // "EUR100" is as likely a code as a price.
    if (numeral.unit.empty() && !(text.size() > 3 && text[2] >= 'A' && text[3] != ' ')) {
      numeral.unit = text.starts_with('%') ? "" : take_front(text, units);
    }
    strip_spaces(text);
  };
  take_unit();
  if (text.size() > 2 && text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    numeral.digits = "-";
  } else if (!take_front(text, minus_signs).empty() || !take_back(text, minus_signs).empty()) {
    numeral.digits = "-";
  } else {
    has_plus = !take_front(text, {"+"}).empty();
  }
  take_unit();
}

// Groups of three after the first, or as in India of two before the last.
bool take_groups(std::string_view& text, char decimal_mark, std::string& whole) {
  if (text.empty() || text[0] == decimal_mark) {
    return true;
  }
  std::string_view after = text;
  const std::string_view mark = take_front(after, group_marks);
  if (mark.empty()) {
    return true;
  }
  const size_t first_size = whole.size();
  size_t pairs = 0;
  size_t triples = 0;
  while (!take_front(text, {mark}).empty()) {
    const std::string_view group = take_digits(text);
    if (group.size() == 3) {
      ++triples;
    } else if (group.size() == 2 && triples == 0 && mark == ",") {
      ++pairs;
    } else {
      return false;
    }
    whole += group;
  }
  return first_size > 0 && whole[0] != '0' &&
         (pairs == 0 ? first_size <= 3 : first_size <= 2 && triples == 1);
}

bool take_exponent(std::string_view& text, std::string& digits) {
  if (take_front(text, {"e", "E"}).empty()) {
    return false;
  }
  digits += 'e';
  digits += take_front(text, {"-", "+"});
  digits += take_digits(text);
  return true;
}

template <typename Result> bool parse(const std::string& digits, Result& result) {
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, result);
  return error == std::errc() && stop == end;
}

std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char letter : number.substr(0, number.find('e'))) {
    if (is_digit(letter) && (letter != '0' || !digits.empty())) {
      digits += letter;
    }
  }
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

} // namespace

double PlainNumber::real() const {
  // Both are exact as doubles, so the quotient is correctly rounded.
  static constexpr std::array<double, exact_digits + 1> powers{
      1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  return static_cast<double>(digits) / powers[decimals];
}

std::optional<Numeral> read_numeral(std::string_view text, char decimal_mark) {
  if (text.empty() || is_code(text)) {
    return std::nullopt;
  }
  Numeral numeral;
  bool has_plus = false;
  take_sign_and_unit(text, numeral, has_plus);
  std::string whole(take_digits(text));
  const size_t ungrouped_size = whole.size();
  if (!take_groups(text, decimal_mark, whole)) {
    return std::nullopt;
  }
  numeral.is_grouped = whole.size() > ungrouped_size;
  const size_t zeros = std::min(whole.find_first_not_of('0'), whole.size());
  numeral.digits += zeros == whole.size() ? "0" : std::string_view(whole).substr(zeros);

  std::string_view fraction;
  if (text.starts_with(decimal_mark)) {
    text.remove_prefix(1);
    fraction = take_digits(text);
    if (!fraction.empty()) {
      (numeral.digits += '.') += fraction;
    }
    numeral.is_integer = false;
  }
  const bool has_zero_lead = zeros > 0 && whole.size() > 1;
  const bool has_exponent = !text.empty() && take_exponent(text, numeral.digits);
  if (has_exponent) {
    if (has_zero_lead) {
      return std::nullopt; // a code such as 00E12
    }
    numeral.is_integer = false;
  }
  if (!text.empty() || (whole.empty() && fraction.empty())) {
    return std::nullopt;
  }
  if (int64_t integer = 0; numeral.is_integer) {
    constexpr size_t shortest_phone_number = 8;
    numeral.is_identifier = has_zero_lead || !parse(numeral.digits, integer) ||
                            (has_plus && whole.size() >= shortest_phone_number);
    return numeral;
  }
  numeral.is_identifier = has_zero_lead;
  constexpr size_t surely_in_range = 300;
  double real = 0;
  const bool fits =
      (!has_exponent && numeral.digits.size() < surely_in_range) || parse(numeral.digits, real);
  return fits ? std::optional(std::move(numeral)) : std::nullopt;
}

std::optional<int64_t> Numeral::integer() const {
  int64_t number = 0;
  return is_integer && parse(digits, number) ? std::optional(number) : std::nullopt;
}

double Numeral::real() const {
  double number = 0;
  parse(digits, number);
  return number == 0 ? 0.0 : number; // never -0
}

// Programs print doubles to 17 digits or more; such text loses nothing.
bool Numeral::is_rounded_as_real() const {
  if (digits.size() <= exact_digits) {
    return false;
  }
  const std::string written = significant_digits(digits);
  if (written.size() <= exact_digits) {
    return false;
  }
  const auto prints_so = [&](auto... precision) {
    std::array<char, 800> text;
    const auto [end, error] = std::to_chars(text.begin(), text.end(), real(),
                                            std::chars_format::scientific, precision...);
    return error == std::errc() && significant_digits({text.begin(), end}) == written;
  };
  return !prints_so() && !prints_so(static_cast<int>(std::min<size_t>(written.size() - 1, 800)));
}

} // namespace assay::values
