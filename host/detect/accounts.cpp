// Cards and IBANs in text.
#include "detect/checks.hpp"
#include "detect/numbers.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

constexpr size_t shortest_card = 12;
constexpr size_t longest_card = 19;
constexpr size_t cue_reach = 4;

bool is_card_group(const Scan& scan, size_t first, size_t index) {
  return scan[index].is(shape::number) && scan[index].size() >= 3 && scan[index].size() <= 7 &&
         scan.gap(index) == scan.gap(first + 1) &&
         (scan.follows_space(index) || scan.gap(index) == "-" || scan.gap(index) == ".");
}

bool is_card_at(const Scan& scan, size_t first, size_t last) {
  const std::string digits = compacted(scan.spelling(first, last));
  const Lists cue = scan.cue_before(first, list::card | list::code, cue_reach);
  if ((cue & list::card) != 0) {
    return passes_luhn(digits) || (digits.size() == 16 && last == first + 3);
  }
  // One number in ten passes by chance, and barcodes have up to 14 digits.
  return is_card(digits) && digits.size() >= 14 && (last > first || cue == 0);
}

} // namespace

void find_cards(Scan& scan) {
  for (const size_t first : scan.long_numbers()) {
    size_t digits = scan[first].size();
    if ((digits != 4 && digits < shortest_card) || !scan[first].is(shape::number) ||
        scan[first].is_taken) {
      continue;
    }
    for (size_t last = first; digits <= longest_card; digits += scan[++last].size()) {
      if (digits >= shortest_card && !is_continued(scan, last) && is_card_at(scan, first, last)) {
        scan.add_words(Kind::card, first, last);
      }
      if (!is_card_group(scan, first, last + 1)) {
        break;
      }
    }
  }
}

void find_ibans(Scan& scan) {
  for (size_t first = 0; first < scan.size(); ++first) {
    const Word& word = scan[first];
    const std::string_view start = scan.spelling(first).substr(0, 4);
    if (!word.is(shape::mixed) || word.is_taken || start.size() < 4 || !is_letter(start[1]) ||
        !is_all_digits(start.substr(2))) {
      continue;
    }
    const size_t length = iban_length(compacted(start.substr(0, 2)));
    size_t last = first;
    size_t size = word.size();
    while (size < length && (scan.follows_space(last + 1) || scan.gap(last + 1) == "-")) {
      size += scan[++last].size();
    }
    // A mistyped IBAN still tells whose account it is.
    if (size == length && (is_iban(compacted(scan.spelling(first, last))) ||
                           scan.cue_before(first, list::iban, cue_reach) != 0)) {
      scan.add_words(Kind::iban, first, last);
    }
  }
}

} // namespace assay::detect
