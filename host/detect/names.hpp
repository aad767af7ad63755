// What the lists tell of one word of a name, and of a whole value.
#pragma once

#include "detect/words.hpp"

namespace assay::detect {

constexpr size_t most_name_words = 7;

// No list gives it another use, in any language.
inline bool is_rare(const Word& word) {
  constexpr Lists common = list::ordinary | list::stop | list::month | list::header_words |
                           list::title | list::company | list::introduction | list::name_cue |
                           list::phone_cue | list::street_before | list::dwelling;
  return !word.on(common) && word.size() > 1;
}

// On one of these lists of names, and no ordinary word.
inline bool is_only(const Word& word, Lists names) {
  return word.on(names) && !word.on(list::ordinary | list::stop | list::month) && word.size() > 1 &&
         (is_rare(word) || word.on(list::proper));
}

// Also the names that are ordinary words, which the dictionary has with a capital: Mark, Brown.
inline bool could_be(const Word& word, Lists names) {
  return is_only(word, names) || (word.on(names) && word.on(list::proper) && !word.on(list::stop));
}

inline bool could_be_in_name(const Word& word) {
  return is_rare(word) || could_be(word, list::any_name) ||
         (word.on(list::proper) &&
          !word.on(list::stop | list::month | list::company | list::header_words));
}

bool is_initial(const Words& words, size_t index);
// By a list or by its ending, and no ordinary word.
bool is_surname(const Words& words, size_t index);

// How much a whole value looks like a person's name.
enum class NameLikeness : uint8_t {
  none,
  organisation,
  place,
  plain,   // a few ordinary words, as "Garden Chair" is
  unknown, // has a word that no list knows, as a rare name has
  word,    // one word that is a known name
  full,    // several words, which hold a known name and nothing that speaks against it
  listed,  // as `full`, and the lists know both a first name and a surname
};

NameLikeness likeness_to_name(const Words& words);

} // namespace assay::detect
