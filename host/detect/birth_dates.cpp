#include "detect/numbers.hpp"
#include "detect/scan.hpp"

namespace assay::detect {

// Only the words before a date tell that it is a birth date.
void find_birth_dates(Scan& scan) {
  constexpr size_t reach = 4;
  if (!scan.has_word_on(list::birth_date | list::phrase_end)) {
    return;
  }
  for (size_t index = 1; index < scan.size(); ++index) {
    const Word& word = scan[index];
    if (word.is_taken || !scan[index - 1].is(shape::letters) ||
        !(word.is(shape::with_digits) || word.on(list::month))) {
      continue;
    }
    const auto last = end_of_date(scan, index);
    if (last && scan.cue_before(index, list::birth_date, reach) != 0) {
      scan.add_words(Kind::birth_date, index, *last);
    }
  }
}

} // namespace assay::detect
