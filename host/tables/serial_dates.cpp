#include "tables/serial_dates.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::tables {

SerialDates SerialDates::likely_under(std::string_view name) {
  constexpr SerialDates from_1927_to_2091{10'000, 70'000};
  constexpr SerialDates from_2000_to_2039{36'526, 51'135};
  std::string words = " ";
  char before = ' ';
  for (const char letter : name) {
    const bool is_capital = letter >= 'A' && letter <= 'Z';
    words += is_capital && before >= 'a' ? " " : "";
    words += is_capital || letter >= 'a' ? letter : ' ';
    before = letter;
  }
  words = ascii_lower(words + ' ');
  const auto has_any = [&](std::initializer_list<const char*> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return words.find(part) != words.npos; });
  };
  // As in "Order date", "dueDate" or "start_time"; not "update" or "days".
  if (has_any({" date ", " day ", " time ", " datetime ", " timestamp ", " birthday ",
               " birthdate ", " born ", " dob ", " deadline ", "datum ", " fecha ", " dato "})) {
    return from_1927_to_2091;
  }
  // "shipped" or "due" may as well be an amount.
  return has_any({"ed ", " at ", " on ", " start ", " end ", " since ", " until ", " due ",
                  " when ", " expiry ", " data "})
             ? from_2000_to_2039
             : SerialDates{};
}

} // namespace assay::tables
