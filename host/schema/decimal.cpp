#include "schema/decimal.hpp"

#include "base/error.hpp"

#include <fmt/compile.h>

#include <fast_float/fast_float.h>

#include <charconv>
#include <tuple>

namespace assay::schema {
namespace {

constexpr size_t word_digits = 18;

int64_t parse_exponent(std::string_view text) {
  constexpr int64_t largest = 999'999'999'999'999'999;
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  int64_t exponent = 0;
  if (std::from_chars(text.begin(), text.end(), exponent).ec != std::errc{} || exponent > largest ||
      exponent < -largest) {
    fail("a number's exponent has more than {} digits, which is too many to judge", word_digits);
  }
  return exponent;
}

// Both have the same length, and `from` is not the smaller.
void subtract(std::string& from, const std::string& amount) {
  int borrow = 0;
  for (size_t at = from.size(); at-- > 0;) {
    const int digit = from[at] - amount[at] - borrow;
    borrow = digit < 0 ? 1 : 0;
    from[at] = static_cast<char>('0' + digit + 10 * borrow);
  }
}

bool divides(const std::string& divisor, const std::string& dividend) {
  if (divisor.size() <= word_digits) {
    const uint64_t modulus = std::stoull(divisor);
    uint64_t rest = 0;
    for (const char digit : dividend) {
      rest = (rest * 10 + static_cast<uint64_t>(digit - '0')) % modulus;
    }
    return rest == 0;
  }
  const std::string modulus = '0' + divisor;
  std::string rest(modulus.size(), '0');
  for (const char digit : dividend) {
    rest.erase(0, 1).push_back(digit);
    while (rest >= modulus) {
      subtract(rest, modulus);
    }
  }
  return rest.find_first_not_of('0') == std::string::npos;
}

} // namespace

Decimal::Decimal(std::string_view text) : sign_(text.starts_with('-') ? -1 : 1) {
  text.remove_prefix(sign_ < 0 ? 1 : 0);
  if (text == "inf" || text == "nan") {
    form_ = text == "inf" ? Form::infinite : Form::not_a_number;
    return;
  }
  bool in_fraction = false;
  size_t at = 0;
  for (; at < text.size() && text[at] <= '9'; ++at) {
    if (text[at] == '.') {
      in_fraction = true;
      continue;
    }
    exponent_ -= in_fraction ? 1 : 0;
    if (text[at] != '0' || !digits_.empty()) {
      digits_ += text[at];
    }
  }
  if (digits_.empty()) {
    sign_ = 0;
    exponent_ = 0;
    return;
  }
  for (; digits_.back() == '0'; digits_.pop_back()) {
    ++exponent_;
  }
  exponent_ += at < text.size() ? parse_exponent(text.substr(at + 1)) : 0;
}

bool Decimal::is_multiple_of(const Decimal& divisor) const {
  if (form_ != Form::finite || sign_ == 0) {
    return sign_ == 0;
  }
  if (exponent_ < divisor.exponent_) {
    return false;
  }
  // Zeros only add factors 2 and 5, of which the divisor has fewer than four for each digit.
  const size_t zeros =
      std::min(static_cast<size_t>(exponent_ - divisor.exponent_), 4 * divisor.digits_.size());
  return divides(divisor.digits_, digits_ + std::string(zeros, '0'));
}

std::string Decimal::canonical() const {
  return fmt::format(FMT_COMPILE("{} {} {}e{}"), static_cast<int>(form_), sign_, digits_,
                     exponent_);
}

std::partial_ordering Decimal::operator<=>(const Decimal& other) const {
  if (form_ == Form::not_a_number || other.form_ == Form::not_a_number) {
    return std::partial_ordering::unordered;
  }
  if (sign_ != other.sign_) {
    return sign_ <=> other.sign_;
  }
  const auto magnitude = [](const Decimal& number) {
    return std::tuple(number.form_, number.exponent_ + static_cast<int64_t>(number.digits_.size()),
                      std::string_view(number.digits_));
  };
  return sign_ < 0 ? magnitude(other) <=> magnitude(*this) : magnitude(*this) <=> magnitude(other);
}

Threshold::Threshold(std::string_view text) : exact_(text), nearest_(nearest_double(text)) {}

double nearest_double(std::string_view text) {
  double value = 0;
  const bool read = fast_float::from_chars(text.begin(), text.end(), value).ec == std::errc{};
  // Only a short text is sure to have an exponent that the parser does not cut off.
  return read && text.size() < 1000 ? value : std::numeric_limits<double>::quiet_NaN();
}

} // namespace assay::schema
