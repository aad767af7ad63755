#include "detect/names.hpp"

#include "base/text.hpp"

namespace assay::detect {
namespace {

// Chinese, Japanese and Korean names are written as one word, with the family's name first.
NameLikeness likeness_of_east_asian(const Words& words) {
  constexpr size_t character = 3;
  const std::string_view name = words.spelling(0);
  const auto is_on = [&](size_t begin, size_t size, Lists lists) {
    return (words.lexicon().lists_of(hash_of(name.substr(begin, size))) & lists) != 0;
  };
  if (name.size() < 2 * character || name.size() > 5 * character) {
    return NameLikeness::none;
  }
  if (is_on(name.size() - character, character, list::place_field)) {
    return NameLikeness::place;
  }
  return is_on(0, character, list::last_name) || is_on(0, 2 * character, list::last_name)
             ? NameLikeness::word
             : NameLikeness::none;
}

bool is_organisation(const Words& words) {
  const size_t last = words.size() - 1;
  bool has_comma = false;
  for (size_t index = 0; last > 0 && index <= last; ++index) {
    const Word& word = words[index];
    // "Åsa" and "Sá" are no "ASA" and "SA".
    const bool is_name =
        could_be(word, list::any_name) || (word.size() <= 4 && !is_ascii(words.spelling(index)));
    // "Kuhn, Roob and Mraz"
    const bool ends_partners = has_comma && index + 1 == last && word.is(shape::lower) &&
                               word.on(list::stop) && index >= 2;
    if ((word.on(list::company) && !is_name) || words.gap(index) == " & " || ends_partners) {
      return true;
    }
    has_comma = has_comma || (index == 1 && words.gap(index) == ", ");
  }
  return last > 0 && (last == 1 || words.gap(last) == ".") &&
         (words.phrase(last - 1, last) & list::company) != 0;
}

// Airlines write "GARCIA/MARIA".
bool has_only_marks_of_names(const Words& words) {
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view marks = words[index].is(shape::upper) ? ":@=#{<|" : "/:@=#{<|";
    if (!words[index].is(shape::letters) ||
        words.gap(index).find_first_of(marks) != std::string_view::npos) {
      return false;
    }
  }
  return true;
}

// What a value's words are, apart from its initials, titles and particles.
struct Tally {
  size_t given = 0;    // could be first names
  size_t family = 0;   // could be surnames
  size_t known = 0;    // could be either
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
    tally.given += is_given ? 1 : 0;
    tally.family += is_family || could_be(word, list::last_name) ? 1 : 0;
    tally.known += is_given || is_family || could_be(word, list::last_name) ? 1 : 0;
    tally.sure += is_family || is_only(word, list::first_name) ? 1 : 0;
    tally.rare += is_rare(word) && !is_family && !is_given ? 1 : 0;
    tally.ordinary +=
        could_be_in_name(word) || (word.on(list::any_name) && words.size() > 1) ? 0 : 1;
  }
  return tally;
}

} // namespace

bool is_initial(const Words& words, size_t index) {
  const Word& word = words[index];
  return word.is(shape::upper) &&
         (word.size() == 1 || (word.size() == 2 && is_continuation(words.byte(word.end - 1))));
}

bool is_surname(const Words& words, size_t index) {
  return is_only(words[index], list::last_name) ||
         (is_rare(words[index]) && !words[index].on(list::place) &&
          words.has_ending(index, list::surname_ending));
}

NameLikeness likeness_to_name(const Words& words) {
  if (words.size() == 0 || words.size() > most_name_words) {
    return NameLikeness::none;
  }
  if (is_organisation(words)) {
    return NameLikeness::organisation;
  }
  if (!has_only_marks_of_names(words)) {
    return NameLikeness::none;
  }
  const size_t last = words.size() - 1;
  if ((words.phrase(0, last) & list::place) != 0 || (last > 0 && words[0].on(list::place_prefix))) {
    return NameLikeness::place;
  }
  if (last == 0 && words[0].is(shape::caseless)) {
    if (const NameLikeness likeness = likeness_of_east_asian(words);
        likeness != NameLikeness::none) {
      return likeness;
    }
  }
  const Tally tally = tally_of(words);
  if (tally.ordinary > 0) {
    return NameLikeness::plain;
  }
  if (last > 0 && words[0].on(list::title) && !words[0].on(list::ordinary) &&
      tally.known + tally.rare > 0) {
    return NameLikeness::listed;
  }
  // "Weber-Santana" is one surname, or a firm.
  if (last == 0 || (last == 1 && words.gap(1) == "-")) {
    return tally.sure > 0                                ? NameLikeness::word
           : tally.given + tally.family + tally.rare > 0 ? NameLikeness::unknown
                                                         : NameLikeness::plain;
  }
  // "G. Fuller", but not "E. coli"
  if (is_initial(words, 0) && words.byte(words[0].end) == '.' && !words[last].is(shape::lower) &&
      tally.family + tally.rare > 0) {
    return tally.family > 0 ? NameLikeness::listed : NameLikeness::full;
  }
  if (tally.sure > 0 || (tally.given > 0 && tally.rare + tally.family > 0)) {
    return tally.given > 0 && tally.family > 0 && tally.known > 1 ? NameLikeness::listed
                                                                  : NameLikeness::full;
  }
  return tally.rare > 0 ? NameLikeness::unknown : NameLikeness::plain;
}

} // namespace assay::detect
