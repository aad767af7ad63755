#include "detect/words.hpp"

#include "base/text.hpp"

#include <utf8proc.h>

namespace assay::detect {
namespace {

constexpr size_t longest_phrase = 4;
constexpr size_t longest_phrase_bytes = 48;

// What a character is, as a bit, so that those of a word can be gathered.
enum Trait : uint8_t { mark = 0, small = 1, capital = 2, digit = 4, uncased = 8 };

constexpr std::array<uint8_t, 256> ascii_traits = [] {
  std::array<uint8_t, 256> traits{};
  for (char byte = 0; byte < 127; ++byte) {
    traits[static_cast<uint8_t>(byte)] = is_lower(byte)   ? small
                                         : is_upper(byte) ? capital
                                         : is_digit(byte) ? digit
                                                          : mark;
  }
  return traits;
}();

struct Character {
  uint8_t trait;
  size_t size;
  std::string_view folded;
};

// Kana, Chinese characters and Hangul.
bool is_east_asian(int32_t point) { return point >= 0x3041 && point <= 0xD7A3; }

Character wide_character_at(std::string_view text, size_t at) {
  int32_t point = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data() + at),
                                     static_cast<utf8proc_ssize_t>(text.size() - at), &point);
  if (size < 1) {
    return {mark, 1, {}};
  }
  const std::string_view bytes = text.substr(at, static_cast<size_t>(size));
  if (static_cast<size_t>(point) >= compiled::letters.size()) {
    return {is_east_asian(point) ? uncased : mark, bytes.size(), bytes};
  }
  constexpr std::array<uint8_t, 4> traits{mark, small, capital, uncased};
  const Letter& letter = compiled::letters[static_cast<size_t>(point)];
  const std::string_view folded(letter.folded.data(), letter.folded.size());
  return {traits[static_cast<size_t>(letter.letter_case)], bytes.size(),
          folded.substr(0, folded.find('\0'))};
}

Shapes shape_of(uint8_t first, uint8_t rest) {
  const unsigned all = first | rest;
  if ((all & digit) != 0) {
    return all == digit ? shape::number : shape::mixed;
  }
  if ((all & uncased) != 0) {
    return shape::caseless;
  }
  if (all != (small | capital)) {
    return all == small ? shape::lower : shape::upper;
  }
  return rest == small ? shape::capitalised : shape::camel;
}

// The `\n` of a quoted string and the `%20` of an address part words, as what they stand for does.
size_t size_of_mark(std::string_view text, size_t at) {
  if (text[at] == '\\' && at + 1 < text.size() && is_one_of(text[at + 1], "nrt")) {
    return 2;
  }
  if (text[at] == '%' && at + 2 < text.size() && is_one_of(text[at + 1], "02345") &&
      is_one_of(text[at + 2], "0123456789ABCDEFabcdef")) {
    return 3;
  }
  return 1;
}

// Reads the word at or after `at` into `hash`. It has no shape if there is none.
inline Word read_word(std::string_view text, size_t at, WordHash& hash) {
  uint8_t first = mark;
  while (at < text.size()) {
    const auto byte = static_cast<uint8_t>(text[at]);
    const Character next =
        byte < 0x80 ? Character{ascii_traits[byte], 0, {}} : wide_character_at(text, at);
    first = next.trait;
    if (first != mark) {
      break;
    }
    at += byte < 0x80 ? size_of_mark(text, at) : next.size;
  }
  if (first == mark) {
    return {at, at};
  }
  const size_t begin = at;
  uint8_t rest = 0;
  while (at < text.size()) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (const uint8_t trait = ascii_traits[byte]; trait != mark && first != uncased) {
      rest |= at == begin ? 0 : trait;
      hash.add(static_cast<char>(byte | 0x20U));
      ++at;
      continue;
    }
    const Character next = byte < 0x80 ? Character{mark, 1, {}} : wide_character_at(text, at);
    // Scripts without capitals may have no spaces either, around a number or an address.
    if (next.trait == mark || (next.trait == uncased && first != uncased)) {
      break;
    }
    rest |= at == begin || next.folded.empty() ? 0 : next.trait;
    for (const char folded : next.folded) {
      hash.add(folded);
    }
    at += next.size;
  }
  return {begin, at, 0, shape_of(first, rest)};
}

} // namespace

const Word Words::no_word;

WordHash hash_of(std::string_view phrase) {
  WordHash hash;
  for (size_t at = 0; at < phrase.size();) {
    at = read_word(phrase, at, hash).end;
  }
  return hash;
}

Words::Words(const Lexicon& lexicon, std::string_view text, size_t from)
    : lexicon_(lexicon), text_(text), from_(from) {
  for (size_t at = from; at < text.size() && words_.size() < window;) {
    WordHash hash;
    Word word = read_word(text, at, hash);
    if (word.shape == 0) {
      break;
    }
    word.lists = word.is(shape::number) ? 0 : lexicon.lists_of(hash);
    shapes_ |= word.shape;
    lists_ |= word.lists;
    words_.push_back(word);
    at = word.end;
  }
}

Lists Words::phrase(size_t first, size_t last) const {
  if (first == last) {
    return (*this)[first].lists;
  }
  const std::string_view words = spelling(first, last);
  return words.empty() || words.size() > longest_phrase_bytes ? 0
                                                              : lexicon_.lists_of(hash_of(words));
}

Lists Words::phrase_ending_at(size_t last, Lists wanted) const {
  Lists found = 0;
  for (size_t count = 0; count < longest_phrase && (*this)[last - count].is(shape::letters);
       ++count) {
    const Lists lists = phrase(last - count, last) & wanted;
    found = lists != 0 ? lists : found;
  }
  return found;
}

Lists Words::cue_before(size_t index, Lists wanted, size_t reach) const {
  for (size_t back = 1; back <= reach && (*this)[index - back].is(shape::letters); ++back) {
    if (const Lists found = phrase_ending_at(index - back, wanted); found != 0) {
      return found;
    }
  }
  return 0;
}

bool Words::has_ending(size_t index, Lists endings) const {
  constexpr size_t shortest = 3;
  constexpr size_t longest = 9;
  const std::string_view word = spelling(index);
  for (size_t size = shortest; size <= longest && size + 2 <= word.size(); ++size) {
    const std::string_view ending = word.substr(word.size() - size);
    if (!is_continuation(ending.front()) && (lexicon_.lists_of(hash_of(ending)) & endings) != 0) {
      return true;
    }
  }
  return false;
}

} // namespace assay::detect
