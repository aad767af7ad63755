#include "detect/addresses.hpp"

#include "detect/checks.hpp"
#include "detect/numbers.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

constexpr size_t most_street_words = 5;
using shape::with_capital;

struct Range {
  size_t first;
  size_t last;
};
using Found = std::optional<Range>;

bool has_gap(const Words& words, size_t index, std::initializer_list<std::string_view> gaps) {
  return words.follows_space(index) || std::ranges::find(gaps, words.gap(index)) != gaps.end();
}

// Whether this word can go on a street's name.
bool follows_in_name(const Words& words, size_t index) {
  return has_gap(words, index, {"-", "'", "’"}) ||
         (words.gap(index) == ". " && words[index - 1].size() <= 4);
}

// `12` or `12b`, but no part of a time, a date or a decimal.
bool is_house_number(const Words& words, size_t index) {
  const Word& word = words[index];
  if (!word.is(shape::with_digits) || word.is_taken) {
    return false;
  }
  const size_t digits = words.skip(word.begin, is_digit) - word.begin;
  const std::string_view after = words.gap(index + 1);
  const bool is_figure =
      words[index + 1].is(shape::number) && (after == ":" || after == "." || after == ",");
  return digits >= 1 && digits <= 6 && word.size() <= digits + 1 && !is_figure &&
         words.byte(word.end) != '%' && !end_of_date(words, index);
}

bool is_ordinal(const Words& words, size_t index) {
  const std::string_view word = words.spelling(index);
  return words[index].is(shape::mixed) && word.size() <= 5 && is_digit(word[0]) &&
         is_letter(word[word.size() - 2]);
}

bool is_name_word(const Words& words, size_t index) {
  return (words[index].is(with_capital) && !words[index].is_taken) || is_ordinal(words, index);
}

// The house number after this word: `Roma 12`, `Roma, 12`, `Roma, nº 12`.
std::optional<size_t> number_after(const Words& words, size_t index) {
  const bool has_label = (words[index + 1].on(list::identifier) || words[index + 1].size() == 1) &&
                         words[index + 1].is(shape::letters) && words.gap(index + 1).size() <= 2;
  const size_t number = index + (has_label ? 2 : 1);
  const bool is_near = has_label ? words.gap(number).size() <= 4
                                 : has_gap(words, number, {", ", ". ", ".", ",", " #"});
  const bool is_year = words[number].size() == 4 && words[number].is(shape::number) &&
                       is_one_of(words.byte(words[number].begin), "12") &&
                       is_one_of(words.byte(words[number].begin + 1), "09");
  return is_near && !is_year && words[number].size() <= 4 && is_house_number(words, number)
             ? std::optional(number)
             : std::nullopt;
}

// "221B Baker Street"
Found number_then_street(const Words& words, size_t number) {
  Found found;
  const bool is_all_lower = !words.has_shape(with_capital);
  for (size_t index = number + 1; index <= number + most_street_words; ++index) {
    const Word& word = words[index];
    if (!(index == number + 1 ? has_gap(words, index, {", "}) : follows_in_name(words, index))) {
      break;
    }
    if (index > number + 1 &&
        ((word.on(list::street_after) && word.size() > 1 &&
          (word.is(with_capital) || !word.on(list::ordinary) || word.on(list::address) ||
           word.on(list::landscape))) ||
         (word.on(list::landscape) && word.is(with_capital) && word.size() > 2 &&
          (words[index - 1].on(list::any_name) ||
           (words[number].size() >= 2 && !words[index - 1].on(list::ordinary)))))) {
      found = {number, index};
    } else if (!is_name_word(words, index) &&
               !(word.is(shape::lower) && !word.on(list::stop) && index <= number + 2 &&
                 is_all_lower && words[index + 1].on(list::address | list::street_after) &&
                 (words[index + 1].on(list::address) || word.on(list::any_name)))) {
      break;
    }
  }
  return found;
}

// "12 rue de la Paix", "Calle Mayor, 5", "ul. Długa 7"
Found street_word_then_name(const Words& words, size_t first, size_t street) {
  // "12 bis rue"
  const size_t before =
      first - (words[first - 1].on(list::dwelling) && words[first - 1].is(shape::lower) ? 2 : 1);
  const bool has_number = is_house_number(words, before) && has_gap(words, first, {", "});
  const Word& kind = words[street];
  const bool is_sure =
      kind.on(list::street_before) && !kind.on(list::ordinary | list::stop) && kind.size() > 2;
  const bool is_abbreviated = is_one_of(words.byte(kind.end), "./");
  if (!is_abbreviated && kind.size() <= 3 && first == street &&
      (kind.size() == 1 ||
       (kind.is(shape::upper) && words.has_shape(shape::capitalised) && !has_number) ||
       (kind.on(list::stop) && !kind.is(shape::capitalised)))) {
    return std::nullopt;
  }
  // "Via Roma" is a street, and "via Email", "Am Montag" and "Station Twelve" are not.
  const bool may_be_ordinary = is_sure || has_number ||
                               (kind.is(with_capital) && kind.on(list::street_before) &&
                                !kind.on(list::stop) && kind.size() > 1);
  Found found;
  bool has_name = false;
  for (size_t index = street + 1; index <= street + most_street_words + 1; ++index) {
    const Word& word = words[index];
    if (!follows_in_name(words, index) &&
        !(index == street + 1 && has_gap(words, index, {". ", "/ ", "/", "."}))) {
      break;
    }
    const bool is_plain = word.is(shape::lower) && !word.on(list::stop | list::particle);
    if (is_name_word(words, index) || (is_plain && is_sure && !has_name)) {
      has_name = true;
      if (!may_be_ordinary && !word.on(list::any_name) &&
          word.on(list::ordinary | list::stop | list::month | list::header_words)) {
        break;
      }
      if (const auto number = number_after(words, index); number && !has_number) {
        return Range{first, *number};
      }
      found = has_number && kind.on(list::street_before) && !kind.on(list::stop)
                  ? Found({before, index})
                  : found;
    } else if (!word.on(list::particle) &&
               !(word.is(shape::number) && !has_name && words[index + 1].is(shape::letters))) {
      break;
    }
  }
  return found;
}

// "Hauptstraße 5", "Berliner Straße 5", "Karl-Marx-Allee 90", "Király u. 15"
Found street_then_number(const Words& words, size_t street) {
  const Word& word = words[street];
  const auto number = number_after(words, street);
  if (!number || word.is_taken || !word.is(shape::letters)) {
    return std::nullopt;
  }
  size_t first = street;
  if (word.on(list::street_after | list::street_ending)) {
    if (!follows_in_name(words, street) || !is_name_word(words, street - 1) ||
        (word.on(list::ordinary) && words[street - 1].on(list::ordinary))) {
      return std::nullopt;
    }
    --first;
  } else if (word.on(list::ordinary | list::first_name) || word.is(shape::camel) ||
             !words.has_ending(street, list::street_ending) ||
             (word.is(shape::lower) && word.size() < 8)) {
    return std::nullopt;
  }
  while (street - first < most_street_words && is_name_word(words, first - 1) &&
         (words.gap(first) == "-" ||
          (words.follows_space(first) && words[first - 1].on(list::first_name | list::particle) &&
           !words[first - 1].on(list::stop)))) {
    --first;
  }
  return Range{first, *number};
}

// The last of the capitalised words that start here, with the particles between them.
std::optional<size_t> end_of_name(const Words& words, size_t first) {
  std::optional<size_t> last;
  for (size_t index = first; index < first + most_street_words; ++index) {
    if ((index > first && !follows_in_name(words, index)) ||
        (!is_name_word(words, index) && !words[index].on(list::particle))) {
      break;
    }
    last = is_name_word(words, index) ? index : last;
  }
  return last;
}

// Any street with a house number on either side, for where something else says that it is one.
Found number_beside_name(const Words& words, size_t first) {
  if (is_house_number(words, first)) {
    const auto last =
        has_gap(words, first + 1, {", "}) ? end_of_name(words, first + 1) : std::nullopt;
    return last ? Found({first, *last}) : std::nullopt;
  }
  const auto last = end_of_name(words, first);
  const auto number = last ? number_after(words, *last) : std::nullopt;
  return number ? Found({first, *number}) : std::nullopt;
}

// The last word of a postcode: `10115`, `94107-1234`, `00-950`, `1012 AB`, `SW1A 1AA`.
std::optional<size_t> end_of_postcode(const Words& words, size_t first) {
  const Word& word = words[first];
  const Word& next = words[first + 1];
  const std::string_view gap = words.gap(first + 1);
  if (word.is(shape::mixed)) {
    return word.size() <= 4 && is_upper(words.byte(word.begin)) && gap == " " &&
                   next.is(shape::mixed) && next.size() == 3
               ? std::optional(first + 1)
               : std::nullopt;
  }
  if (!word.is(shape::number) || word.is_taken || word.size() > 6 || end_of_date(words, first)) {
    return std::nullopt;
  }
  if ((next.is(shape::number) && (gap == "-" || (gap == " " && word.size() == 3)) &&
       word.size() + next.size() >= 5 && next.size() <= 4) ||
      (word.size() == 4 && gap == " " && next.is(shape::upper) && next.size() == 2)) {
    return first + 1;
  }
  return word.size() >= 4 ? std::optional(first) : std::nullopt;
}

bool is_near(const Words& words, size_t index) {
  const std::string_view gap = words.gap(index);
  return !gap.empty() && gap.size() <= 4 &&
         gap.find_first_not_of(" ,-#\r\n", gap[0] == '.' && words[index - 1].size() <= 2 ? 1 : 0) ==
             std::string_view::npos;
}

// Takes in the flat. In a postal address, which has a flat or several lines, also the town and the
// postcode.
size_t end_of_address(const Words& words, size_t last) {
  constexpr size_t most_town_words = 6;
  // What seemed the house number was a plot's or a postcode, and the real one follows.
  if (words[last].is(shape::letters) && words.follows_space(last + 1) &&
      number_after(words, last) == last + 1 &&
      (!words[last + 2].is(shape::lower) || words[last + 2].on(list::dwelling))) {
    ++last;
  }
  if (words[last + 1].size() <= 4 && words[last + 1].shape != 0 &&
      (words.gap(last + 1) == "/" || words.gap(last + 1) == "-") &&
      words[last].is(shape::with_digits)) {
    ++last;
  }
  const size_t street_end = last;
  for (size_t count = 0; count < 3 && is_near(words, last + 1); ++count) {
    if (words[last + 1].on(list::dwelling) && words.gap(last + 2).size() <= 3 &&
        (words[last + 2].is(shape::with_digits) || words[last + 2].size() == 1)) {
      last += 2;
    }
  }
  if (last == street_end && words.gap(last + 1).find('\n') == std::string_view::npos) {
    return last;
  }
  for (size_t index = last + 1; index <= last + most_town_words && is_near(words, index); ++index) {
    if (const auto postcode = end_of_postcode(words, index)) {
      const auto town = index == last + 1 && words.follows_space(*postcode + 1)
                            ? end_of_name(words, *postcode + 1)
                            : std::nullopt;
      return town.value_or(*postcode);
    }
    if (!is_name_word(words, index) && !words[index].on(list::particle)) {
      break;
    }
  }
  return last;
}

Found address_at(const Words& words, size_t index) {
  const Word& word = words[index];
  if (word.is(shape::with_digits)) {
    if (!is_house_number(words, index)) {
      return std::nullopt;
    }
    // The American forces' mail: "Unit 2050 Box 4190"
    if (words.spelling(index - 1) == "Box" && words.spelling(index - 3) == "Unit") {
      return Range{index - 3, index};
    }
    // "BP 120/80" is a blood pressure.
    if (words[index - 1].on(list::post_box | list::phrase_end) && words.gap(index).size() <= 2 &&
        words.byte(word.end) != '/') {
      for (size_t first = index - 1; first + 3 >= index && words[first].shape != 0; --first) {
        if ((words.phrase(first, index - 1) & list::post_box) != 0) {
          return Range{first, index};
        }
      }
    }
    if (const Found found = number_then_street(words, index)) {
      return found;
    }
  } else if (word.on(list::street_before | list::landscape)) {
    if (const Found found = street_word_then_name(words, index, index)) {
      return found;
    }
  }
  if (word.on(list::stop) && word.is(shape::capitalised) &&
      (words.phrase(index, index + 1) & list::street_before) != 0) {
    return street_word_then_name(words, index, index + 1);
  }
  if (const Found found = street_then_number(words, index)) {
    return found;
  }
  const Found found = word.is(shape::lower) ? std::nullopt : number_beside_name(words, index);
  if (!found) {
    return found;
  }
  // "Am Anger 3, 80331 München"
  const auto postcode = words.gap(found->last + 1) == ", " && !word.is(shape::with_digits)
                            ? end_of_postcode(words, found->last + 1)
                            : std::nullopt;
  const bool has_town = postcode && words.follows_space(*postcode + 1) &&
                        words[*postcode + 1].is(shape::capitalised) &&
                        !words[*postcode + 1].on(list::ordinary);
  const size_t cue = index - (words[index - 1].on(list::link) ? 2 : 1);
  const bool has_flat =
      words[found->last + 1].on(list::dwelling) && words[found->last + 2].is(shape::number) &&
      words[found->last + 1].is(with_capital) && is_near(words, found->last + 1) &&
      !words[found->last - (word.is(shape::with_digits) ? 0 : 1)].on(list::ordinary);
  return has_town || has_flat ||
                 (words[index - 1].is(shape::lower) &&
                  words.phrase_ending_at(index - 1, list::address_cue) != 0) ||
                 (words[cue].on(list::address) && !words[cue].on(list::street_after))
             ? found
             : std::nullopt;
}

// Spares most numbers the search: those among ordinary words in lower case, and those in a code.
bool may_be_in_address(const Words& words, size_t number) {
  constexpr Lists street_words =
      list::street_before | list::street_after | list::landscape | list::post_box | list::dwelling;
  const auto is_telling = [&](size_t index) {
    const Word& word = words[index];
    return word.is(shape::letters) && (word.is(with_capital) || word.on(street_words) ||
                                       word.size() == 1 || !word.on(list::ordinary));
  };
  return (is_one_of(words.byte(words[number].begin - 1), " ,.#\xA0") && is_telling(number - 1)) ||
         (is_one_of(words.byte(words[number].end), " ,\xC2") &&
          (is_telling(number + 1) || words[number + 2].on(street_words) ||
           words[number + 3].on(street_words)));
}

} // namespace

bool is_shaped_like_address(const Words& words) {
  return number_beside_name(words, 0) ||
         (words[0].is(shape::lower) && number_beside_name(words, 1));
}

void find_addresses(Scan& scan) {
  if (!scan.has_shape(shape::letters)) {
    return;
  }
  // Every address has a number, so only the words just before one are tried.
  size_t next = 0;
  for (size_t number = 0; number < scan.size(); ++number) {
    if (!scan[number].is(shape::with_digits) || !may_be_in_address(scan, number) ||
        !is_house_number(scan, number)) {
      continue;
    }
    next = std::max(next, number - std::min(number, most_street_words + 2));
    for (; next <= number + 2 && next < scan.size(); ++next) {
      if (const Found found = scan[next].is_taken ? std::nullopt : address_at(scan, next)) {
        next = end_of_address(scan, found->last);
        scan.add_words(Kind::address, found->first, next);
      }
    }
  }
}

} // namespace assay::detect
