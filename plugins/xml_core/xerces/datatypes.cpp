// Where Xerces-C departs from XML Schema's rules for lengths, numbers, dates, durations and
// hexBinary. These virtual functions replace its own, and so hold in lists, unions and keys too.
// Xerces-C is loaded only through this library, so the loader finds these definitions first.
#include "xml_core/xerces/lengths.hpp"

#include <fmt/core.h>
#include <xercesc/validators/datatype/AbstractStringValidator.hpp>
#include <xercesc/validators/datatype/DoubleDatatypeValidator.hpp>
#include <xercesc/validators/datatype/DurationDatatypeValidator.hpp>
#include <xercesc/validators/datatype/FloatDatatypeValidator.hpp>
#include <xercesc/validators/datatype/InvalidDatatypeValueException.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <compare>
#include <cstdlib>
#include <string>

namespace {

using namespace xercesc;

constexpr size_t npos = std::string::npos;
constexpr const char* digits = "0123456789";

// These types are written in ASCII, and Xerces-C refuses the rest.
std::string narrowed(const XMLCh* text) {
  std::string ascii;
  for (; text != nullptr && *text != 0; ++text) {
    ascii += *text < 0x80 ? static_cast<char>(*text) : '?';
  }
  return ascii;
}

bool has_digit_at(const std::string& text, size_t at) {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// The complaint is of no kind that has a wording of its own, and quotes the value.
void require_form(bool holds, const XMLCh* content, MemoryManager* manager) {
  if (!holds) {
    ThrowXMLwithMemMgr1(InvalidDatatypeValueException, XMLExcepts::VALUE_no_match_memberType,
                        content, manager);
  }
}

// Xerces-C takes `PY` for `P0Y`.
bool has_all_numbers(const std::string& duration) {
  for (size_t at = 0; (at = duration.find_first_of("YMDHS", at + 1)) != npos;) {
    if (!has_digit_at(duration, at - 1)) {
      return false;
    }
  }
  return true;
}

// Xerces-C takes a 60th second and a point with no fraction, and wraps a long year around.
bool is_sound_moment(const std::string& text) {
  constexpr size_t most_year_digits = 9;
  const size_t year = std::min(text.find_first_of(digits), text.size());
  const size_t point = text.find('.');
  return text.find(":60") == npos && (point == npos || has_digit_at(text, point + 1)) &&
         std::min(text.find_first_not_of(digits, year), text.size()) - year <= most_year_digits;
}

int result_of(std::partial_ordering order) {
  if (order == std::partial_ordering::unordered) {
    return XMLNumber::INDETERMINATE;
  }
  return std::is_lt(order)   ? XMLNumber::LESS_THAN
         : std::is_gt(order) ? XMLNumber::GREATER_THAN
                             : XMLNumber::EQUAL;
}

// Xerces-C compares floats as doubles, and takes the smallest of either for 0.
template <typename Real>
int compare_reals(const XMLNumber* left, const XMLNumber* right,
                  Real (*parse)(const char*, char**)) {
  const Real first = parse(narrowed(left->getRawData()).c_str(), nullptr);
  const Real second = parse(narrowed(right->getRawData()).c_str(), nullptr);
  return std::isnan(first) && std::isnan(second) ? XMLNumber::EQUAL : result_of(first <=> second);
}

// Xerces-C drops the fraction of a second, and wraps large numbers around.
class Period {
public:
  explicit Period(const std::string& text) {
    const int sign = text.find('-') == npos ? 1 : -1;
    for (size_t at = text.find_first_of(digits); at != npos;) {
      const size_t end = text.find_first_not_of(digits, at);
      const std::string figure = text.substr(at, end - at);
      if (text[at - 1] == '.') {
        fraction_ = sign * std::strtold(("0." + figure).c_str(), nullptr);
      } else {
        add(sign * std::strtold(figure.c_str(), nullptr), text[end], at > text.find('T'));
      }
      at = text.find_first_of(digits, end);
    }
  }

  // Seconds, whole and part, from the start of this month to the duration's end.
  std::pair<long double, long double> length_from(std::chrono::year_month start) const {
    // The calendar repeats every 400 years.
    constexpr long double cycle_months = 4800;
    constexpr long double cycle_days = 146097;
    const long double cycles = std::trunc(months_ / cycle_months);
    const std::chrono::months rest(
        std::isfinite(months_) ? static_cast<int>(std::fmod(months_, cycle_months)) : 0);
    const auto days = std::chrono::sys_days((start + rest) / 1) - std::chrono::sys_days(start / 1);
    return {(cycles * cycle_days + days.count()) * day_seconds + seconds_, fraction_};
  }

private:
  static constexpr int day_seconds = 86400;

  void add(long double amount, char unit, bool in_time) {
    if (in_time) {
      seconds_ += amount * (unit == 'H' ? 3600 : unit == 'M' ? 60 : 1);
    } else if (unit == 'D') {
      seconds_ += amount * day_seconds;
    } else {
      months_ += amount * (unit == 'Y' ? 12 : 1);
    }
  }

  long double months_ = 0;
  long double seconds_ = 0;
  long double fraction_ = 0;
};

// 24:00:00 is the start of the next day, and Xerces-C orders it before that.
XMLDateTime without_hour_24(const XMLDateTime& moment) {
  constexpr int last_year = 9998;
  if (moment.getHour() != 24 || moment.getYear() < 1 || moment.getYear() > last_year) {
    return moment;
  }
  const std::string text = narrowed(moment.getRawData());
  const size_t hour = text.find("T24");
  if (hour == npos) {
    return moment;
  }
  const std::chrono::year_month_day next(
      std::chrono::sys_days(std::chrono::year(moment.getYear()) / moment.getMonth() /
                            moment.getDay()) +
      std::chrono::days(1));
  const std::string respelled = fmt::format(
      "{:04}-{:02}-{:02}T00{}", static_cast<int>(next.year()), static_cast<unsigned>(next.month()),
      static_cast<unsigned>(next.day()), text.substr(hour + 3));
  XMLDateTime start(std::u16string(respelled.begin(), respelled.end()).c_str());
  start.parseDateTime();
  return start;
}

} // namespace

[[gnu::visibility("default")]] XMLSize_t
xercesc::AbstractStringValidator::getLength(const XMLCh* const content,
                                            MemoryManager* const /*manager*/) const {
  return content == nullptr ? 0 : assay::xml::count_characters(content);
}

[[gnu::visibility("default")]] void xercesc::AbstractNumericValidator::validate(
    const XMLCh* const content, ValidationContext* const context, MemoryManager* const manager) {
  const std::string text = narrowed(content);
  // Xerces-C takes `.` for 0.
  require_form(text.find('.') == npos || text.find_first_of(digits) != npos, content, manager);
  checkContent(content, context, false, manager);
  // NaN is in no range. The exclusive bounds have refused it already.
  if (text.find("NaN") == npos) {
    return;
  }
  for (const auto& [bound, code] :
       {std::pair{getMaxInclusive(), XMLExcepts::VALUE_exceed_maxIncl},
        std::pair{getMinInclusive(), XMLExcepts::VALUE_exceed_minIncl}}) {
    if (bound != nullptr && narrowed(bound->getRawData()) != "NaN") {
      ThrowXMLwithMemMgr2(InvalidDatatypeValueException, code, content, bound->getRawData(),
                          manager);
    }
  }
}

[[gnu::visibility("default")]] void
xercesc::DateTimeValidator::validate(const XMLCh* const content, ValidationContext* const context,
                                     MemoryManager* const manager) {
  const std::string text = narrowed(content);
  require_form(getType() == DatatypeValidator::Duration ? has_all_numbers(text)
                                                        : is_sound_moment(text),
               content, manager);
  checkContent(content, context, false, manager);
}

[[gnu::visibility("default")]] int
xercesc::DoubleDatatypeValidator::compareValues(const XMLNumber* const lValue,
                                                const XMLNumber* const rValue) {
  return compare_reals(lValue, rValue, std::strtod);
}

[[gnu::visibility("default")]] int
xercesc::FloatDatatypeValidator::compareValues(const XMLNumber* const lValue,
                                               const XMLNumber* const rValue) {
  return compare_reals(lValue, rValue, std::strtof);
}

[[gnu::visibility("default")]] int
xercesc::DateTimeValidator::compareDates(const XMLDateTime* const lValue,
                                         const XMLDateTime* const rValue, bool /*strict*/) {
  const XMLDateTime left = without_hour_24(*lValue);
  const XMLDateTime right = without_hour_24(*rValue);
  return XMLDateTime::compare(&left, &right);
}

// XML Schema orders two durations only if they end in the same order from each of four months.
[[gnu::visibility("default")]] int
xercesc::DurationDatatypeValidator::compareDates(const XMLDateTime* const left,
                                                 const XMLDateTime* const right, bool /*strict*/) {
  using std::chrono::year;
  const Period first(narrowed(left->getRawData()));
  const Period second(narrowed(right->getRawData()));
  const auto order_from = [&](std::chrono::year_month start) {
    return result_of(first.length_from(start) <=> second.length_from(start));
  };
  const int order = order_from(year(1696) / 9);
  return std::ranges::all_of(std::array{year(1697) / 2, year(1903) / 3, year(1903) / 7},
                             [&](auto start) { return order_from(start) == order; })
             ? order
             : XMLNumber::INDETERMINATE;
}

// The digits of hexBinary are the same in either letter case.
[[gnu::visibility("default")]] int
xercesc::AbstractStringValidator::compare(const XMLCh* const left, const XMLCh* const right,
                                          MemoryManager* const /*manager*/) {
  return getType() == DatatypeValidator::HexBinary ? XMLString::compareIStringASCII(left, right)
                                                   : XMLString::compareString(left, right);
}

// Xerces-C looks for this copy of a value in the enumeration, letter for letter.
[[gnu::visibility("default")]] void
xercesc::AbstractStringValidator::normalizeContent(XMLCh* const content,
                                                   MemoryManager* const /*manager*/) const {
  const RefArrayVectorOf<XMLCh>* choices = getEnumeration();
  if (getType() != DatatypeValidator::HexBinary || choices == nullptr) {
    return;
  }
  for (XMLSize_t index = 0; index < choices->size(); ++index) {
    if (XMLString::compareIStringASCII(content, choices->elementAt(index)) == 0) {
      XMLString::copyString(content, choices->elementAt(index));
    }
  }
}
