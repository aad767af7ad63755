#include <assay/grid/address.hpp>

namespace assay::grid {

std::optional<Area> parse_area(std::string_view text) {
  std::string bare(text);
  std::erase(bare, '$');
  text = bare;
  const size_t colon = text.find(':');
  const Address first = parse_address(text.substr(0, colon));
  const Area area{first, colon == text.npos ? first : parse_address(text.substr(colon + 1))};
  return is_on_sheet(first) && is_on_sheet(area.last) && area.holds(area.last) ? std::optional(area)
                                                                               : std::nullopt;
}

std::string column_letters(uint32_t column) {
  std::string letters;
  for (; column > 0; column = (column - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (column - 1) % 26));
  }
  return letters;
}

} // namespace assay::grid
