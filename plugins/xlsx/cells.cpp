#include "xlsx/cells.hpp"

namespace assay::xlsx {

std::optional<Area> parse_area(std::string_view text) {
  const size_t colon = text.find(':');
  const Address first = parse_address(text.substr(0, colon));
  const Address last = colon == text.npos ? first : parse_address(text.substr(colon + 1));
  const Area area{first, last};
  return first.row > 0 && area.holds(last) ? std::optional(area) : std::nullopt;
}

std::string column_letters(uint32_t column) {
  std::string letters;
  for (; column > 0; column = (column - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (column - 1) % 26));
  }
  return letters;
}

} // namespace assay::xlsx
