// People's names. Lists alone would miss the rare ones and take "Rose Gold" for one, so the words
// around a name count too.
#include "detect/names.hpp"

#include "base/text.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

constexpr size_t most_words = 7;
using shape::with_capital;
// Words of any language that have some other use.
constexpr Lists common = list::ordinary | list::stop | list::month | list::header_words |
                         list::title | list::company | list::introduction | list::name_cue |
                         list::phone_cue | list::street_before | list::dwelling;

bool is_initial(const Words& words, size_t index) {
  const std::string_view word = words.spelling(index);
  return words[index].is(shape::upper) &&
         (word.size() == 1 || (word.size() == 2 && is_continuation(word[1])));
}

bool follows_in_name(const Words& words, size_t index) {
  const std::string_view gap = words.gap(index);
  return words.follows_space(index) || gap == "-" ||
         ((gap == "'" || gap == "’") && !words[index].is(shape::lower)) ||
         ((gap == ". " || gap == ".") && is_initial(words, index - 1));
}

bool is_rare(const Word& word) { return !word.on(common) && word.size() > 1; }

// On a list of names, and no ordinary word.
bool is_only(const Word& word, Lists names) {
  return word.on(names) && !word.on(list::ordinary | list::stop | list::month) && word.size() > 1 &&
         (is_rare(word) || word.on(list::proper));
}

bool is_surname(const Words& words, size_t index) {
  return is_only(words[index], list::last_name) ||
         (is_rare(words[index]) && !words[index].on(list::place) &&
          words.has_ending(index, list::surname_ending));
}

// Names that are ordinary words too are all in the dictionary with a capital: Mark, Brown.
bool could_be(const Word& word, Lists names) {
  return is_only(word, names) || (word.on(names) && word.on(list::proper) && !word.on(list::stop));
}

bool could_be_in_name(const Word& word) {
  return is_rare(word) || could_be(word, list::any_name) ||
         (word.on(list::proper) &&
          !word.on(list::stop | list::month | list::company | list::header_words));
}

bool starts_sentence(const Words& words, size_t index) {
  return index == 0 || words.gap(index).find_first_of(".!?\n\"") != std::string_view::npos;
}

// The last word of the longest name that can start at this word.
size_t end_of_name(const Words& words, size_t first) {
  size_t last = first;
  for (size_t index = first + 1; index < first + most_words && follows_in_name(words, index);
       ++index) {
    const Word& word = words[index];
    if (word.is_taken) {
      break;
    }
    const bool is_in_same_case = word.is(shape::upper) == words[first].is(shape::upper) ||
                                 word.size() > 3 || is_initial(words, first);
    if (word.is(with_capital) && !is_initial(words, index) && is_in_same_case &&
        (could_be_in_name(word) || (word.on(list::any_name) && !word.on(list::stop | list::month) &&
                                    is_only(words[first], list::first_name))) &&
        !(word.on(list::month) && last > first)) {
      last = index;
    } else if (!word.on(list::particle) && !is_initial(words, index)) {
      break;
    }
  }
  return last;
}

// "San Diego", "Morgan Stanley Ltd", "Victoria Station"
bool names_something_else(const Words& words, size_t first, size_t last) {
  const Word& before = words[first - 1];
  if ((before.on(list::place_prefix | list::street_before | list::company) &&
       !before.on(list::stop) && before.size() > 1 && before.is(with_capital) &&
       words.gap(first).size() <= 2) ||
      (last > first &&
       (words[first].on(list::place_prefix) || (words.phrase(first, last) & list::place) != 0))) {
    return true;
  }
  for (size_t index = last + 1; index <= last + 2; ++index) {
    const std::string_view gap = words.gap(index);
    if (!words[index].is(with_capital) ||
        (gap != " " && gap != " & " && (gap != ", " || words[index].size() > 4))) {
      break;
    }
    if (words[index].on(list::company | list::street_after) && words[index].size() > 1) {
      return true;
    }
  }
  return last > first && words[last].on(list::company);
}

// Whether these words make a name with nothing around them to say so.
bool is_full_name(const Words& words, size_t first, size_t last) {
  const Word& given = words[first];
  const bool is_prose = words.has_shape(shape::lower);
  bool has_surname = false;
  bool has_rare_word = false;
  bool has_given_name = false;
  for (size_t index = first + 1; index <= last; ++index) {
    has_surname = has_surname || is_surname(words, index);
    has_given_name = has_given_name || is_only(words[index], list::first_name);
    has_rare_word = has_rare_word || (is_rare(words[index]) && words[index].is(with_capital) &&
                                      !words[index].on(list::place));
  }
  if (is_initial(words, first)) {
    return has_surname && words.byte(given.end) == '.';
  }
  if (is_only(given, list::first_name)) {
    return has_surname || has_given_name || could_be(words[last], list::last_name) ||
           (has_rare_word && given.size() > 2) || (is_prose && !given.on(list::place));
  }
  if (could_be(given, list::first_name)) {
    return has_surname || (is_prose && !given.on(list::month) &&
                           (has_rare_word || could_be(words[last], list::last_name)));
  }
  if (given.on(list::first_name) && given.is(shape::capitalised) && is_surname(words, last)) {
    return true;
  }
  if (!is_rare(given) || given.on(list::place) ||
      given.is(shape::upper) != words[last].is(shape::upper)) {
    return is_surname(words, first) && has_given_name; // "DUPONT Marie"
  }
  const bool has_initial = is_initial(words, first + 1) && words.byte(words[first + 1].end) == '.';
  if (is_prose && starts_sentence(words, first) && !given.on(list::any_name | list::proper) &&
      last > first + 1 && is_only(words[first + 1], list::first_name)) {
    return false; // a word of another language, before the name
  }
  // Two words that no dictionary has, with capitals in the middle of a sentence.
  const bool stands_out = words[first - 1].is(shape::lower) && words.follows_space(first) &&
                          words[first - 1].on(list::ordinary) && given.is(shape::capitalised) &&
                          words[last].is(shape::capitalised) && is_rare(words[last]) &&
                          !given.on(list::proper) && !words[last].on(list::place);
  return stands_out || has_surname || (has_given_name && (is_prose || is_surname(words, first))) ||
         (has_rare_word && (has_initial || (is_prose && is_surname(words, first))));
}

enum class Cue : uint8_t { none, weak, strong };

Cue cue_for_name(const Words& words, size_t index) {
  const std::string_view gap = words.gap(index);
  if (index == 0 || gap.size() > 4) {
    return Cue::none;
  }
  const Word& before = words[index - 1];
  if (before.on(list::title) && (gap == " " || gap == "." || gap == ". ") &&
      (!before.is(shape::upper) || words[index].is(shape::upper))) {
    return before.is(with_capital) || !before.on(list::ordinary) ||
                   !words[index - 2].is(shape::number)
               ? Cue::strong
               : Cue::weak;
  }
  const Lists cue =
      gap.find_first_not_of(" ,:\r\n") != std::string_view::npos
          ? 0
          : words.phrase_ending_at(index - 1, list::introduction | list::name_cue | list::person);
  return (cue & list::introduction) != 0 ? Cue::strong : cue != 0 ? Cue::weak : Cue::none;
}

bool is_lone_name(const Words& words, size_t index, Cue cue) {
  const Word& word = words[index];
  const bool is_in_label = words.follows_space(index + 1) && words[index + 1].is(with_capital) &&
                           !words[index + 1].on(list::stop) && !is_initial(words, index + 1);
  if (word.on(list::place) || !word.is(shape::capitalised) || word.size() < 3 || is_in_label) {
    return false;
  }
  if (cue == Cue::weak) {
    return is_only(word, list::first_name) ||
           (is_surname(words, index) && words.has_shape(shape::lower));
  }
  const bool is_in_prose = (words[index - 1].is(shape::lower) && words.gap(index).ends_with(' ')) ||
                           (words[index + 1].is(shape::lower) && words.follows_space(index + 1));
  return is_only(word, list::first_name) && is_in_prose && word.size() > 3 &&
         (word.on(list::proper) || !starts_sentence(words, index));
}

// The last word of the name that starts at this capitalised word.
std::optional<size_t> name_at(const Words& words, size_t first) {
  const Word& word = words[first];
  if (!could_be_in_name(word) && !is_initial(words, first) &&
      (!word.on(list::first_name) || word.on(list::ordinary | list::month) || word.size() < 3)) {
    return std::nullopt;
  }
  const size_t last = end_of_name(words, first);
  const Cue cue = cue_for_name(words, first);
  if (cue == Cue::strong && (last > first || !is_initial(words, first)) &&
      !words[last + 1].on(list::company) && !word.on(list::title)) {
    return last;
  }
  if (names_something_else(words, first, last)) {
    return std::nullopt;
  }
  // "spoke to Maria Pages": in a sentence, the capital alone marks the surname.
  if (const Word& next = words[first + 1];
      last == first && is_only(word, list::first_name) && !word.on(list::place) &&
      cue == Cue::weak && words[first - 1].is(shape::lower) && words.follows_space(first + 1) &&
      next.is(shape::capitalised) && !next.is_taken && !next.on(list::month | list::header_words) &&
      (!next.on(list::stop) || next.on(list::last_name))) {
    return first + 1;
  }
  if (last > first) {
    // "customer Oluwaseun Adeyemi"
    const bool is_introduced = cue == Cue::weak && is_rare(word) && is_rare(words[last]) &&
                               !((word.lists | words[last].lists) & list::place) &&
                               word.is(shape::capitalised) && words[last].is(shape::capitalised) &&
                               !words[first - 1].on(list::stop);
    return is_introduced || is_full_name(words, first, last) ? std::optional(last) : std::nullopt;
  }
  // "Okafor, Grace"
  if (words.gap(first + 1) == ", " && is_surname(words, first) && !word.on(list::place) &&
      words[first + 1].shape == word.shape && could_be(words[first + 1], list::first_name) &&
      !words[first + 1].on(list::place) && end_of_name(words, first + 1) == first + 1) {
    return first + 1;
  }
  return is_lone_name(words, first, cue) ? std::optional(first) : std::nullopt;
}

// As people type in a hurry, and as user names are made: "maria garcia", "maria.garcia".
std::optional<size_t> lower_case_name_at(const Words& words, size_t first) {
  const Word& word = words[first];
  const std::string_view gap = words.gap(first + 1);
  const bool has_next = words[first + 1].is(shape::lower) && !words[first + 1].is_taken &&
                        gap.size() == 1 && is_one_of(gap[0], " ._");
  const Word& next = words[first + 1];
  const bool is_well_known = word.on(list::proper) && !word.on(list::place);
  if (has_next && word.size() > 2 && next.size() > 2 &&
      (is_surname(words, first + 1)
           ? is_well_known || word.size() + next.size() > 9
           : is_well_known && is_rare(next) && word.size() > 3 && next.size() > 4) &&
      (words.phrase(first, first + 1) & list::place) == 0) {
    return first + 1;
  }
  const Cue cue = cue_for_name(words, first);
  if (cue == Cue::none || (cue == Cue::weak && (!is_well_known || word.size() < 4 ||
                                                words[first - 1].on(list::stop)))) {
    return std::nullopt;
  }
  return has_next && is_rare(words[first + 1]) ? first + 1 : first;
}

// Chinese, Japanese and Korean names are written as one word, with the family's name first.
bool is_east_asian_name(const Words& words) {
  constexpr size_t character = 3;
  const std::string_view name = words.spelling(0);
  const auto starts_with_surname = [&](size_t size) {
    return (words.lexicon().lists_of(hash_of(name.substr(0, size))) & list::last_name) != 0;
  };
  return name.size() >= 2 * character && name.size() <= 5 * character &&
         (starts_with_surname(character) || starts_with_surname(2 * character));
}

// What a value's words are, apart from its initials, titles and particles.
struct Tally {
  size_t words = 0;
  size_t given = 0;    // could be first names
  size_t family = 0;   // could be surnames
  size_t sure = 0;     // can only be names
  size_t rare = 0;     // on no list at all
  size_t ordinary = 0; // cannot be names
};

Tally tally_of(const Words& words) {
  Tally tally;
  for (size_t index = 0; index < words.size(); ++index) {
    const Word& word = words[index];
    if (words.size() > 1 && (is_initial(words, index) || word.on(list::title | list::particle))) {
      continue;
    }
    const bool is_family = is_surname(words, index);
    const bool is_given = could_be(word, list::first_name);
    ++tally.words;
    tally.given += is_given ? 1 : 0;
    tally.family += is_family || could_be(word, list::last_name) ? 1 : 0;
    tally.sure += is_family || is_only(word, list::first_name) ? 1 : 0;
    tally.rare += is_rare(word) && !is_family && !is_given ? 1 : 0;
    tally.ordinary += could_be_in_name(word) ? 0 : 1;
  }
  return tally;
}

} // namespace

NameLikeness likeness_to_name(const Words& words) {
  if (words.size() == 0 || words.size() > most_words) {
    return NameLikeness::none;
  }
  const size_t last = words.size() - 1;
  for (size_t index = 0; index <= last; ++index) {
    // "Åsa" and "Sá" are no "ASA" and "SA".
    const bool is_accented_name = words[index].size() <= 4 && !is_ascii(words.spelling(index));
    if (last > 0 && ((words[index].on(list::company) && !could_be(words[index], list::any_name) &&
                      !is_accented_name) ||
                     words.gap(index) == " & ")) {
      return NameLikeness::organisation;
    }
    if (!words[index].is(shape::letters) ||
        words.gap(index).find_first_of(words[index].is(shape::upper) ? ":@=#{<|" : "/:@=#{<|") !=
            std::string_view::npos) {
      return NameLikeness::none;
    }
  }
  if ((words.phrase(0, last) & list::place) != 0 || (last > 0 && words[0].on(list::place_prefix))) {
    return NameLikeness::place;
  }
  const Tally tally = tally_of(words);
  if (tally.words == 1 && words[0].is(shape::caseless) && is_east_asian_name(words)) {
    return NameLikeness::word;
  }
  if (tally.ordinary == 0 && tally.given + tally.family > 0) {
    if (last == 0) {
      return tally.sure > 0 ? NameLikeness::word : NameLikeness::unknown;
    }
    if (tally.sure > 0 || (tally.given > 0 && (tally.rare > 0 || tally.family > 0))) {
      return NameLikeness::full;
    }
  }
  return tally.ordinary == 0 && tally.rare > 0 ? NameLikeness::unknown : NameLikeness::plain;
}

void find_names(Scan& scan) {
  if (scan.size() < 2 || (!scan.has_shape(with_capital) && !scan.has_word_on(list::first_name))) {
    return;
  }
  std::vector<std::string_view> parts;
  for (size_t first = 0; first < scan.size(); ++first) {
    const Word& word = scan[first];
    std::optional<size_t> last;
    if (word.is(with_capital) && !word.is_taken) {
      last = name_at(scan, first);
    } else if (word.on(list::first_name) && word.is(shape::lower) && !word.is_taken &&
               is_only(word, list::first_name)) {
      last = lower_case_name_at(scan, first);
    }
    if (!last) {
      continue;
    }
    scan.add_words(Kind::person_name, first, *last);
    for (const size_t index : {first, *last}) {
      if (is_rare(scan[index]) && scan[index].size() > 2) {
        parts.push_back(scan.spelling(index));
      }
    }
  }
  // Someone who is named in full is named again by one part.
  std::ranges::sort(parts);
  for (size_t index = 0; !parts.empty() && index < scan.size(); ++index) {
    if (!scan[index].is_taken && std::ranges::binary_search(parts, scan.spelling(index))) {
      scan.add_words(Kind::person_name, index, index);
    }
  }
}

} // namespace assay::detect
