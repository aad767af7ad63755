// People's names in text. Lists alone would miss the rare ones and take "Rose Gold" for one, so the
// words around a name count too.
#include "detect/names.hpp"
#include "detect/scan.hpp"

namespace assay::detect {
namespace {

using shape::with_capital;

// What the word before says: "Mrs" is strong, and "from" is weak.
enum class Cue : uint8_t { none, weak, strong };

// Consecutive words that could be one name.
struct Candidate {
  size_t first;
  size_t last;
  Cue cue;
  // Of the words after the first:
  bool has_surname = false;
  bool has_first_name = false;
  bool has_rare_word = false;
  bool has_particle = false;
};

// After "Mrs" or "Mme", even an ordinary word is a surname.
bool follows_title(const Words& words, size_t index) {
  const Word& before = words[index - 1];
  return before.on(list::title) && !before.on(list::ordinary) && before.is(shape::capitalised) &&
         words[index].is(shape::capitalised) && !words[index].on(list::stop | list::header_words);
}

class NameFinder {
public:
  explicit NameFinder(const Words& words)
      : words_(words), is_prose_(words.has_shape(shape::lower)) {
    size_t english = 0;
    size_t foreign = 0;
    for (const Word& word : words) {
      if (word.on(list::particle)) {
        continue;
      }
      capitals_tell_ = capitals_tell_ && !word.on(list::noun_capitals);
      if (word.is(shape::lower)) {
        (word.on(list::ordinary) ? english : foreign) += word.on(list::stop) ? 3 : 1;
      }
    }
    is_english_ = english >= 3 && english >= 2 * foreign;
  }

  // The last word of the name that starts at this word.
  std::optional<size_t> name_at(size_t first) const {
    const Word& word = words_[first];
    // "Dhr. van der Meulen"
    if (word.on(list::particle) && words_[first - 1].on(list::title) &&
        (words_[first - 1].is(with_capital) || !words_[first - 1].on(list::ordinary)) &&
        cue_before(first) == Cue::strong) {
      if (const size_t last = candidate_at(first).last; last > first) {
        return last;
      }
    }
    if (word.on(list::title) && words_.follows_space(first + 1) &&
        words_[first + 1].is(with_capital)) {
      return std::nullopt;
    }
    if (word.is(shape::lower)) {
      return is_only(word, list::first_name) ? lower_case_name_at(first) : std::nullopt;
    }
    const bool is_listed = word.on(list::first_name) && !word.on(list::ordinary) && word.size() > 2;
    if (!word.is(with_capital) || !(could_be_in_name(word) || is_initial(words_, first) ||
                                    is_listed || follows_title(words_, first))) {
      return std::nullopt;
    }
    const Candidate name = candidate_at(first);
    if (name.cue == Cue::strong && (name.last > first || !is_initial(words_, first)) &&
        !word.on(list::title) &&
        !(words_[name.last + 1].on(list::company) && words_.follows_space(name.last + 1))) {
      return name.last;
    }
    if (names_something_else(name)) {
      return std::nullopt;
    }
    if (name.last > first) {
      return is_full_name(name) ? std::optional(name.last) : std::nullopt;
    }
    if (is_surname_first(first) || has_ordinary_surname(name)) {
      return first + 1;
    }
    return is_lone_name(name) ? std::optional(first) : std::nullopt;
  }

private:
  bool starts_sentence(size_t index) const {
    return index == 0 || words_.gap(index).find_first_of(".!?\n\"") != std::string_view::npos;
  }

  bool follows_in_name(size_t index) const {
    const std::string_view gap = words_.gap(index);
    return !words_[index].is_taken &&
           (words_.follows_space(index) || gap == "-" ||
            ((gap == "'" || gap == "’") && !words_[index].is(shape::lower)) ||
            ((gap == ". " || gap == ".") && is_initial(words_, index - 1)));
  }

  bool can_go_on_name(size_t first, size_t index) const {
    const Word& word = words_[index];
    const bool is_acronym =
        word.is(shape::upper) && word.size() <= 3 && !words_[first].is(shape::upper);
    const bool is_listed =
        word.on(list::any_name) && !word.on(list::stop) && is_only(words_[first], list::first_name);
    return word.is(with_capital) && !is_acronym && !is_initial(words_, index) &&
           (could_be_in_name(word) || is_listed) && !(word.on(list::month) && index > first + 1);
  }

  Cue cue_before(size_t index) const {
    const std::string_view gap = words_.gap(index);
    const Word& before = words_[index - 1];
    // "20 ms" and "MR Imaging" have no title.
    if (before.on(list::title) && (gap == " " || gap == "." || gap == ". ") &&
        (!before.is(shape::upper) || words_[index].is(shape::upper)) &&
        !(before.is(shape::lower) && words_[index - 2].is(shape::number))) {
      return Cue::strong;
    }
    if (gap.size() > 4 || gap.find_first_not_of(" ,:\r\n") != std::string_view::npos) {
      return Cue::none;
    }
    const Lists cue =
        words_.phrase_ending_at(index - 1, list::introduction | list::name_cue | list::person);
    return (cue & list::introduction) != 0 ? Cue::strong : cue != 0 ? Cue::weak : Cue::none;
  }

  Candidate candidate_at(size_t first) const {
    Candidate name{first, first, cue_before(first)};
    for (size_t index = first + 1; index < first + most_name_words && follows_in_name(index);
         ++index) {
      const Word& word = words_[index];
      if (can_go_on_name(first, index)) {
        name.has_particle |= words_[index - 1].is(shape::lower);
        name.has_surname |= is_surname(words_, index);
        name.has_first_name |= is_only(word, list::first_name);
        name.has_rare_word |= is_rare(word);
        name.last = index;
      } else if (!word.on(list::particle) && !is_initial(words_, index)) {
        break;
      }
    }
    return name;
  }

  // "San Diego", "Hotel Maria", "Morgan Stanley Ltd", "Victoria Road"
  bool names_something_else(const Candidate& name) const {
    const Word& before = words_[name.first - 1];
    if (before.on(list::place_prefix | list::street_before | list::company) &&
        !before.on(list::stop) && before.size() > 1 && before.is(with_capital) &&
        (words_.follows_space(name.first) ||
         (words_.gap(name.first) == ". " && before.size() <= 2))) {
      return true;
    }
    for (size_t index = name.last + 1; index <= name.last + 2 && words_[index].is(with_capital);
         ++index) {
      const std::string_view gap = words_.gap(index);
      if (gap != " " && gap != " & " && (gap != ", " || words_[index].size() > 4)) {
        break;
      }
      if (words_[index].on(list::company | list::street_after) && words_[index].size() > 1) {
        return true;
      }
    }
    return name.last > name.first &&
           (words_[name.first].on(list::place_prefix) ||
            (words_[name.last].on(list::company) && !words_[name.last].on(list::last_name)) ||
            (words_.phrase(name.first, name.last) & (list::place | list::company)) != 0);
  }

  // As "Toolchain" is, which the dictionary lacks.
  bool is_compound(size_t index) const {
    constexpr size_t shortest = 4;
    constexpr size_t longest = 24;
    const std::string_view word = words_.spelling(index).substr(0, longest);
    const auto is_ordinary = [&](std::string_view part) {
      return (words_.lexicon().lists_of(hash_of(part)) & list::ordinary) != 0;
    };
    for (size_t cut = shortest; cut + shortest <= word.size(); ++cut) {
      if (is_ordinary(word.substr(0, cut)) && is_ordinary(word.substr(cut))) {
        return true;
      }
    }
    return false;
  }

  // Words that no list has, whose capitals stand out in a sentence.
  bool stands_out(const Candidate& name) const {
    const auto is_unknown = [&](size_t index) {
      const Word& word = words_[index];
      return word.is(shape::capitalised) && is_rare(word) && !word.on(list::place) &&
             word.size() > 2 && (word.on(list::any_name) || !is_compound(index));
    };
    return (is_prose_ || words_[name.first - 1].on(list::name)) && !name.has_particle &&
           words_.gap(name.last) != "-" &&
           (capitals_tell_ ? is_english_ || name.cue == Cue::weak
                           : name.cue == Cue::weak && !words_[name.first - 1].on(list::stop)) &&
           is_unknown(name.first) && is_unknown(name.last);
  }

  bool is_full_name(const Candidate& name) const {
    const Word& given = words_[name.first];
    const bool may_have_surname = could_be(words_[name.last], list::last_name);
    if (is_initial(words_, name.first)) {
      return (name.has_surname ||
              ((may_have_surname || name.has_rare_word) && name.cue != Cue::none)) &&
             words_.byte(given.end) == '.';
    }
    if (is_only(given, list::first_name)) {
      return name.has_surname || name.has_first_name || may_have_surname ||
             (name.has_rare_word && given.size() > 2 && !words_[name.last].on(list::place)) ||
             (is_prose_ && (!given.on(list::place) || name.has_rare_word));
    }
    if (could_be(given, list::first_name)) {
      return name.has_surname || ((is_prose_ || name.cue == Cue::weak) && !given.on(list::month) &&
                                  (name.has_rare_word || may_have_surname));
    }
    if (given.on(list::first_name) && given.is(shape::capitalised) && name.has_surname) {
      return true;
    }
    if (name.has_first_name && is_surname(words_, name.first)) {
      return true; // "DUPONT Marie"
    }
    // A word that the lists lack may just stand before a whole name.
    const bool stands_before_name = name.last > name.first + 1 &&
                                    is_only(words_[name.first + 1], list::first_name) &&
                                    is_prose_ && (starts_sentence(name.first) || !capitals_tell_);
    if (!is_rare(given) || given.on(list::place) || stands_before_name ||
        given.is(shape::upper) != words_[name.last].is(shape::upper)) {
      return false;
    }
    const bool has_initial =
        is_initial(words_, name.first + 1) && words_.byte(words_[name.first + 1].end) == '.';
    const bool may_be_nouns =
        !capitals_tell_ && (name.has_particle || words_.gap(name.last) == "-");
    return (name.has_surname && !may_be_nouns) || (name.has_rare_word && has_initial) ||
           stands_out(name);
  }

  // "Okafor, Grace"
  bool is_surname_first(size_t first) const {
    const Word& next = words_[first + 1];
    return words_.gap(first + 1) == ", " && next.shape == words_[first].shape &&
           could_be(next, list::first_name) && !next.on(list::place) &&
           !words_[first].on(list::place) && is_surname(words_, first) &&
           candidate_at(first + 1).last == first + 1;
  }

  // "a call from Maria Pages"
  bool has_ordinary_surname(const Candidate& name) const {
    const Word& given = words_[name.first];
    const Word& next = words_[name.first + 1];
    return name.cue == Cue::weak && is_prose_ && is_only(given, list::first_name) &&
           words_.follows_space(name.first + 1) && next.is(shape::capitalised) && !next.is_taken &&
           !next.on(list::month | list::header_words) &&
           (next.on(list::last_name) || (!next.on(list::stop) && !given.on(list::place)));
  }

  bool is_lone_name(const Candidate& name) const {
    const size_t index = name.first;
    const Word& word = words_[index];
    const Word& next = words_[index + 1];
    const bool is_in_title = words_.follows_space(index + 1) && next.is(with_capital) &&
                             !next.on(list::stop) && next.size() > 1;
    if (word.on(list::place) || !word.is(shape::capitalised) || word.size() < 3 || is_in_title) {
      return false;
    }
    if (name.cue == Cue::weak) {
      // "a gift for Dale", "her daughter Ngozi"
      const Word& cue = words_[index - 1];
      const bool is_likely = could_be(word, list::first_name)
                                 ? !word.on(list::month | list::header_words)
                                 : is_english_ && is_rare(word) && cue.on(list::person) &&
                                       !cue.on(list::stop) && !is_compound(index);
      return is_only(word, list::first_name) || (is_prose_ && is_likely) ||
             (is_prose_ && is_only(word, list::last_name) &&
              (capitals_tell_ || word.on(list::proper)));
    }
    const bool is_in_sentence =
        (words_[index - 1].is(shape::lower) && words_.gap(index).ends_with(' ')) ||
        (next.is(shape::lower) &&
         (words_.follows_space(index + 1) || words_.gap(index + 1) == "'")) ||
        (is_prose_ && words_.gap(index + 1) == ": ");
    return is_only(word, list::first_name) && is_in_sentence && word.size() > 3 &&
           (word.on(list::proper) || (is_english_ && !starts_sentence(index)));
  }

  // As people type in a hurry, and as user names are made: "maria garcia", "maria.garcia".
  std::optional<size_t> lower_case_name_at(size_t first) const {
    const Word& word = words_[first];
    const Word& next = words_[first + 1];
    const std::string_view gap = words_.gap(first + 1);
    const bool has_next = next.is(shape::lower) && is_rare(next) && next.size() > 2 &&
                          !next.is_taken && gap.size() == 1 && is_one_of(gap[0], " ._");
    const bool is_well_known = word.on(list::proper) && word.size() > 2;
    if (has_next && (words_.phrase(first, first + 1) & list::place) == 0) {
      const bool is_long = word.size() > 3 && next.size() > 4;
      if (is_well_known
              ? is_only(next, list::last_name) || (is_english_ && is_long && !word.on(list::place))
              : is_english_ && is_long && is_surname(words_, first + 1)) {
        return first + 1;
      }
    }
    const Cue cue = cue_before(first);
    if (cue == Cue::strong || (cue == Cue::weak && is_well_known && word.size() > 3 &&
                               !word.on(list::place) && !words_[first - 1].on(list::stop))) {
      return has_next && is_english_ ? first + 1 : first;
    }
    return std::nullopt;
  }

  const Words& words_;
  bool is_prose_;
  // In another language, the lists lack most ordinary words.
  bool is_english_ = false;
  // In German, every noun has a capital.
  bool capitals_tell_ = true;
};

bool may_hold_name(const Words& words) {
  return words.size() > 1 && words.has_shape(with_capital | shape::lower) &&
         std::ranges::any_of(words, [](const Word& word) {
           return word.is(with_capital)
                      ? could_be_in_name(word) || word.on(list::first_name | list::title)
                      : is_only(word, list::first_name);
         });
}

} // namespace

void find_names(Scan& scan) {
  if (!may_hold_name(scan)) {
    return;
  }
  const NameFinder finder(scan);
  std::vector<std::string_view> parts;
  for (size_t first = 0; first < scan.size(); ++first) {
    const auto last = scan[first].is_taken ? std::nullopt : finder.name_at(first);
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
