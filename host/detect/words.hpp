// A text cut into words, each with its shape and the lists that it is on.
#pragma once

#include "detect/lexicon.hpp"

#include <assay/values/ascii.hpp>
#include <boost/container/small_vector.hpp>

namespace assay::detect {

using values::is_digit;
constexpr bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
constexpr bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
constexpr bool is_letter(char byte) { return is_lower(byte) || is_upper(byte); }
constexpr bool is_alphanumeric(char byte) { return is_letter(byte) || is_digit(byte); }
constexpr bool is_hex_digit(char byte) {
  return is_digit(byte) || (values::to_lower(byte) >= 'a' && values::to_lower(byte) <= 'f');
}
constexpr bool is_one_of(char byte, std::string_view bytes) {
  bool is_found = false;
  for (const char each : bytes) {
    is_found |= each == byte;
  }
  return is_found;
}

// A set of the shapes below.
using Shapes = uint8_t;

namespace shape {
enum : Shapes {
  lower = 1,
  capitalised = 2,
  upper = 4,
  camel = 8,     // McDonald, apiKey
  caseless = 16, // in a script that has no capitals
  number = 32,
  mixed = 64, // letters and digits
};
constexpr Shapes letters = lower | capitalised | upper | camel | caseless;
constexpr Shapes with_capital = capitalised | upper | camel;
constexpr Shapes with_digits = number | mixed;
} // namespace shape

// A run of letters and digits.
struct Word {
  size_t begin = 0;
  size_t end = 0;
  Lists lists = 0;
  Shapes shape = 0;
  bool is_taken = false; // by a span

  size_t size() const { return end - begin; }
  bool is(Shapes shapes) const { return (shape & shapes) != 0; }
  bool on(Lists wanted) const { return (lists & wanted) != 0; }
};

WordHash hash_of(std::string_view phrase);

class Words {
public:
  // A longer text is read in several windows, so that memory stays bounded.
  static constexpr size_t window = 4096;

  // The first `window` words from the offset `from`.
  Words(const Lexicon& lexicon, std::string_view text, size_t from = 0);

  const Lexicon& lexicon() const { return lexicon_; }
  std::string_view text() const { return text_; }
  size_t size() const { return words_.size(); }
  auto begin() const { return words_.begin(); }
  auto end() const { return words_.end(); }
  // Whether any word has one of these shapes, or is on one of these lists.
  bool has_shape(Shapes shapes) const { return (shapes_ & shapes) != 0; }
  bool has_word_on(Lists lists) const { return (lists_ & lists) != 0; }

  // False only if none of these ASCII marks stands between the words.
  bool may_have_mark(std::string_view marks) const {
    uint64_t wanted = 0;
    for (const char mark : marks) {
      wanted |= bit_of_mark(mark);
    }
    return (marks_ & wanted) != 0;
  }

  // An index past either end, as `0 - 1` is, gives a word with no shape, a zero byte, or no text.
  const Word& operator[](size_t index) const { return index < size() ? words_[index] : no_word; }
  char byte(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  std::string_view spelling(size_t index) const { return spelling(index, index); }
  std::string_view spelling(size_t first, size_t last) const {
    return first <= last && last < size() ? slice(words_[first].begin, words_[last].end) : "";
  }
  // What stands between this word and the one before it.
  std::string_view gap(size_t index) const {
    return index < size() ? slice(index == 0 ? from_ : words_[index - 1].end, words_[index].begin)
                          : "";
  }
  std::string_view slice(size_t begin, size_t end) const {
    return {text_.data() + begin, end - begin};
  }
  // Whether one space, which may be a no-break one, stands before this word.
  bool follows_space(size_t index) const {
    const std::string_view before = gap(index);
    return before == " " || before == "\u00A0" || before == "\u202F";
  }
  // The first offset from `offset` on whose byte fails the test.
  template <typename Test> size_t skip(size_t offset, Test test) const {
    while (offset < text_.size() && test(text_[offset])) {
      ++offset;
    }
    return offset;
  }

  // The lists that these words are on as one phrase.
  Lists phrase(size_t first, size_t last) const;
  // Those of `wanted` that the longest phrase ending at this word is on.
  Lists phrase_ending_at(size_t last, Lists wanted) const;
  // Those of `wanted` that the nearest phrase before this word is on. It looks back over `reach`
  // words, and never past a number.
  Lists cue_before(size_t index, Lists wanted, size_t reach) const;
  // Whether the word is longer than, and ends in, a word of this list.
  bool has_ending(size_t index, Lists endings) const;

protected:
  boost::container::small_vector<Word, 32> words_;

private:
  static const Word no_word;
  static constexpr uint64_t bit_of_mark(char mark) {
    return 1ULL << (static_cast<uint8_t>(mark) % 64U);
  }

  const Lexicon& lexicon_;
  std::string_view text_;
  size_t from_;
  Shapes shapes_ = 0;
  Lists lists_ = 0;
  uint64_t marks_ = 0;
};

} // namespace assay::detect
