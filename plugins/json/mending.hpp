// The parts of the json_syntax repair: what stands between tokens, strings, words, and the value
// that they make up.
#pragma once

#include "json/parser.hpp"

#include <assay/repair.hpp>

namespace assay::json {

enum class Certainty : uint32_t {
  syntax = ASSAY_EDIT_SYNTAX,
  guess = ASSAY_EDIT_GUESS,
  loss = ASSAY_EDIT_LOSS,
};

// Thrown where no reading of the text is likely enough to propose.
struct BeyondRepair {
  const char* at;
  std::string_view why;
  std::string_view help = "correct the text here, or just before, and repair again";
};

// Proposes edits by address. They must come in order.
class Editor {
public:
  Editor(const sdk::Call& job, sdk::EditWriter& writer) : call(job), writer_(writer) {}

  void replace(Certainty certainty, std::string_view old_text, std::string_view new_text,
               std::string_view reason) {
    writer_.replace(static_cast<uint32_t>(certainty), offset_of(call, old_text.begin()),
                    offset_of(call, old_text.end()), new_text, reason);
  }
  void insert(Certainty certainty, const char* at, std::string_view text, std::string_view reason) {
    replace(certainty, {at, at}, text, reason);
  }
  void remove(Certainty certainty, std::string_view text, std::string_view reason) {
    replace(certainty, text, "", reason);
  }

  const sdk::Call& call;

private:
  sdk::EditWriter& writer_;
};

constexpr std::string_view fence = "```";

inline bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }
inline bool is_alphanumeric(char byte) { return is_letter(byte) || is_digit(byte); }
inline bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }
inline bool has_any(std::string_view text, std::string_view bytes) {
  return text.find_first_of(bytes) != std::string_view::npos;
}

inline std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// White space, comments and commas between two tokens.
struct Gap {
  Gap(const char* at, const char* limit);

  bool empty() const { return begin == end; }
  // Removes all but white space and the first `kept_commas` commas.
  void tidy(Editor& editor, size_t kept_commas, Certainty of_commas = Certainty::syntax,
            std::string_view reason = "removed a comma that separates nothing") const {
    if (has_extras || commas > kept_commas) {
      remove_extras(editor, kept_commas, of_commas, reason);
    }
  }

  const char* begin;
  const char* end;
  size_t commas = 0;
  bool has_extras = false; // comments, or spaces that JSON does not know

private:
  void remove_extras(Editor& editor, size_t kept_commas, Certainty of_commas,
                     std::string_view reason) const;
};

// Each gives the size of what starts at `at`, or 0 if that is something else.
size_t odd_space_size(const char* at, const char* end);
size_t quote_size(const char* at, const char* end);
size_t word_size(const char* at, const char* end);

bool starts_comment(const char* at, const char* end);
bool starts_bare_key(const char* at, const char* end);
// A number or constant of JSON, JavaScript or Python.
bool starts_known_word(const char* at, const char* end);
// Whether a bracket is here, followed by what data has rather than what prose has.
bool opens_data(const char* at, const char* end);

// A string in any kind of quotes.
struct LooseString {
  enum class Ending : uint8_t { closed, cut, before_brackets, unclear };

  // Finds the end of the string that opens at `at`.
  static LooseString scan(const sdk::Call& call, const char* at, const char* end);

  const char* end() const { return closer.end(); }
  // For a cut string: if its last characters are brackets that it did not open, and that close the
  // containers around it, its quote is missing before them. `closers` has the innermost last.
  LooseString ended_before(std::string_view closers) const;
  void mend(Editor& editor, Certainty of_line_breaks = Certainty::syntax) const;

  std::string_view opener;
  std::string_view closer; // of a cut string: its unfinished last character, if any
  Ending ending = Ending::closed;
  bool is_guess = false; // some quote was taken for text, or two kinds for a pair
  bool is_strict = false;
};

// Mends the value without quotes or brackets at `at`, and returns its end.
const char* mend_word(Editor& editor, const char* at, const char* end, bool may_be_cut);

// Mends the value that starts at `at`, and returns its end. A record of JSON Lines is given its
// line, but runs on if one of its strings does.
const char* mend_value(Editor& editor, Pace& pace, const char* at, const char* end, bool is_line);

} // namespace assay::json
