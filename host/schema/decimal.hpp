// Exact arithmetic on numbers as they are written. The cost follows the digits, not the magnitude.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace assay::schema {

class Decimal {
public:
  // `text` is in JSON's syntax, or "inf", "-inf" or "nan". Throws Error for an absurd exponent.
  explicit Decimal(std::string_view text);

  bool is_whole() const { return form_ == Form::finite && exponent_ >= 0; }
  // `divisor` must be finite and not zero.
  bool is_multiple_of(const Decimal& divisor) const;
  // The same for equal numbers, however they are written.
  std::string canonical() const;
  size_t digit_count() const { return digits_.size(); }

  std::partial_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal&) const = default;

private:
  enum class Form : uint8_t { finite, infinite, not_a_number };

  // The value is sign_ * digits_ * 10^exponent_, with no zero at either end of digits_.
  Form form_ = Form::finite;
  int sign_ = 0;
  std::string digits_;
  int64_t exponent_ = 0;
};

// Whether a number has neither a fraction nor an exponent.
inline bool is_written_as_integer(std::string_view text) {
  for (const char letter : text) {
    if (letter == '.' || letter > '9') {
      return false;
    }
  }
  return true;
}

inline bool is_whole_number(std::string_view text) {
  return is_written_as_integer(text) || Decimal(text).is_whole();
}

// A number that many others are compared with.
class Threshold {
public:
  explicit Threshold(std::string_view text);

  // How the number `text` stands to this one. `nearest` is nearest_double(text).
  std::partial_ordering place(std::string_view text, double nearest) const {
    // Rounding keeps order, so only a tie needs the digits.
    if (nearest < nearest_) {
      return std::partial_ordering::less;
    }
    return nearest > nearest_ ? std::partial_ordering::greater : Decimal(text) <=> exact_;
  }

private:
  Decimal exact_;
  double nearest_;
};

// Correctly rounded, or NaN if out of range.
double nearest_double(std::string_view text);

} // namespace assay::schema
