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

constexpr Shapes shape_of(unsigned first, unsigned rest) {
  const unsigned all = first | rest;
  if (all == mark) {
    return 0;
  }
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

// By the trait of a word's first character, times 16, and the traits of the rest.
constexpr std::array<Shapes, 256> shapes = [] {
  std::array<Shapes, 256> all{};
  for (unsigned index = 0; index < all.size(); ++index) {
    all[index] = shape_of(index / 16, index % 16);
  }
  return all;
}();

// The `\n` of a quoted string and the `%20` of an address part words, as what they stand for does.
size_t size_of_mark(std::string_view text, size_t at) {
  if (text[at] == '\\' && at + 1 < text.size() && is_one_of(text[at + 1], "nrt")) {
    return 2;
  }
  if (text[at] == '%' && at + 2 < text.size() && is_one_of(text[at + 1], "02345") &&
      is_hex_digit(text[at + 2])) {
    return 3;
  }
  return 1;
}

// A word as far as it is read. With no `first`, it is a mark between words.
struct Reading {
  size_t end;
  WordHash hash;
  uint8_t first = mark;
  uint8_t rest = 0;
};

// Reads on from a character beyond ASCII.
Reading read_wide(std::string_view text, Reading word) {
  while (word.end < text.size()) {
    const auto byte = static_cast<uint8_t>(text[word.end]);
    const char folded_byte = static_cast<char>(byte | 0x20U);
    const Character next = byte < 0x80 ? Character{ascii_traits[byte], 1, {&folded_byte, 1}}
                                       : wide_character_at(text, word.end);
    // Scripts without capitals may have no spaces either, around a number or an address.
    const bool changes_script = word.first != mark && !next.folded.empty() &&
                                (next.trait == uncased) != (word.first == uncased);
    if (next.trait == mark || changes_script) {
      word.end += word.first == mark ? next.size : 0;
      break;
    }
    word.rest |= word.first == mark || next.folded.empty() ? 0 : next.trait;
    word.first = word.first == mark ? next.trait : word.first;
    for (const char folded : next.folded) {
      word.hash.add(folded);
    }
    word.end += next.size;
  }
  return word;
}

[[gnu::always_inline]] inline Reading read_word(std::string_view text, size_t at, WordHash hash) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const uint8_t first = ascii_traits[bytes[at]];
  if (first == mark && bytes[at] < 0x80) {
    return {at + size_of_mark(text, at), hash};
  }
  uint8_t rest = 0;
  if (first != mark) {
    hash.add(static_cast<char>(bytes[at++] | 0x20U));
    for (; at < text.size() && ascii_traits[bytes[at]] != mark; ++at) {
      rest |= ascii_traits[bytes[at]];
      hash.add(static_cast<char>(bytes[at] | 0x20U));
    }
  }
  if (at < text.size() && bytes[at] >= 0x80) {
    return read_wide(text, {at, hash, first, rest});
  }
  return {at, hash, first, rest};
}

} // namespace

const Word Words::no_word;

WordHash hash_of(std::string_view phrase) {
  WordHash hash;
  for (size_t at = 0; at < phrase.size();) {
    const Reading word = read_word(phrase, at, hash);
    at = word.end;
    hash = word.hash;
  }
  return hash;
}

Words::Words(const Lexicon& lexicon, std::string_view text, size_t from)
    : lexicon_(lexicon), text_(text), from_(from) {
  Shapes all_shapes = 0;
  Lists all_lists = 0;
  uint64_t marks = 0;
  for (size_t at = from; at < text.size() && words_.size() < window;) {
    const Reading read = read_word(text, at, {});
    if (read.first == mark) {
      marks |= bit_of_mark(text[at]);
      at = read.end;
      continue;
    }
    const Shapes shape = shapes[read.first * 16U + read.rest];
    const Lists lists = shape == shape::number ? 0 : lexicon.lists_of(read.hash);
    all_shapes |= shape;
    all_lists |= lists;
    // Field by field, as copying a word that was only just written stalls the processor.
    Word& word = words_.emplace_back();
    word.begin = at;
    word.end = read.end;
    word.lists = lists;
    word.shape = shape;
    at = read.end + (read.end < text.size() && text[read.end] == ' ' ? 1 : 0);
  }
  shapes_ = all_shapes;
  lists_ = all_lists;
  marks_ = marks;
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
  Lists found = (*this)[last].lists & wanted;
  if (!(*this)[last].on(list::phrase_end)) {
    return found;
  }
  for (size_t count = 1; count < longest_phrase && (*this)[last - count].is(shape::letters);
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
