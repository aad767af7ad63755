#include "detect/numbers.hpp"

#include "detect/checks.hpp"

namespace assay::detect {
namespace {

// The day, month or year that a word starts with: `3rd`, `1980`, `31T00`. 0 if there is none.
unsigned date_part(const Words& words, size_t index, size_t fewest, size_t most) {
  const Word& word = words[index];
  const size_t size = word.shape == 0 ? 0 : words.skip(word.begin, is_digit) - word.begin;
  return size >= fewest && size <= most && word.size() <= size + 3
             ? number_in(words.spelling(index).substr(0, size))
             : 0;
}

bool is_day(const Words& words, size_t index) {
  const unsigned day = date_part(words, index, 1, 2);
  return day >= 1 && day <= 31;
}

bool is_year(const Words& words, size_t index) {
  const unsigned year = date_part(words, index, 4, 4);
  return year >= 1850 && year <= 2100;
}

bool is_short_year(const Words& words, size_t index) {
  return words[index].is(shape::number) && words[index].size() == 2;
}

} // namespace

bool is_continuation_of_code(const Words& words, size_t index) {
  const std::string_view gap = words.gap(index);
  if (gap.size() != 1 || index == 0) {
    return false;
  }
  const Word& before = words[index - 1];
  return before.is(shape::with_digits) ? is_one_of(gap[0], "-./:_")
                                       : is_one_of(gap[0], "-_") && !before.on(list::any_kind);
}

bool is_continued(const Words& words, size_t index) {
  const std::string_view gap = words.gap(index + 1);
  return gap.size() == 1 && words[index + 1].is(shape::with_digits) && is_one_of(gap[0], "-.:_");
}

bool can_start_number(const Words& words, size_t index) {
  return words[index].is(shape::with_digits) && !words[index].is_taken &&
         !is_continuation_of_code(words, index);
}

std::optional<size_t> end_of_date(const Words& words, size_t first) {
  const std::string_view mark = words.gap(first + 1);
  if (words[first + 1].is(shape::number) && words[first].is(shape::number)) {
    const bool is_date = mark.size() == 1 && is_one_of(mark[0], "-./") &&
                         mark == words.gap(first + 2) && is_day(words, first + 1) &&
                         (is_year(words, first)
                              ? is_day(words, first + 2)
                              : is_day(words, first) &&
                                    (is_year(words, first + 2) || is_short_year(words, first + 2)));
    return is_date ? std::optional(first + 2) : std::nullopt;
  }
  // "3rd of May", "3 de mayo de 1980"
  const auto after = [&](size_t index) {
    return words[index + 1].on(list::stop) && words[index + 1].size() == 2 ? index + 2 : index + 1;
  };
  size_t last = first + 1;
  if (is_day(words, first) && words[after(first)].on(list::month)) {
    last = after(first);
  } else if (!words[first].on(list::month) || !is_day(words, first + 1)) {
    return std::nullopt;
  }
  return is_year(words, after(last)) ? after(last)
                                     : last + (is_short_year(words, last + 1) ? 1 : 0);
}

} // namespace assay::detect
