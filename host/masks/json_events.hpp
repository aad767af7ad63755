// Finds where each value lies in JSON that a cell or a string holds as text. A parser's tree would
// not say, and costs several times as much.
#pragma once

#include <assay/reader.h>

#include <deque>
#include <span>
#include <string>
#include <vector>

namespace assay {

// Whether it starts as an object or an array does.
inline bool starts_as_json(std::string_view text) {
  for (const char letter : text) {
    if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n') {
      return letter == '{' || letter == '[';
    }
  }
  return false;
}

// It also takes single quotes and bare keys, as Python and JavaScript print them.
class JsonEvents {
public:
  // False if the text is not one whole value.
  bool split(std::string_view text);
  // Until the next `split`.
  std::span<const assay_event> events() const { return events_; }

private:
  char peek();
  bool take(char mark) { return peek() == mark && ++at_ > 0; }
  bool take_string(assay_text& content);
  bool take_word(assay_text& word);
  bool take_value();

  std::string_view text_;
  size_t at_ = 0;
  std::string closers_;
  std::vector<assay_event> events_;
  std::deque<std::string> unescaped_;
};

} // namespace assay
