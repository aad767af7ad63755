// Masked values in JSON that a cell or a string holds as text.
#pragma once

#include "masks/event_marker.hpp"

#include <deque>
#include <functional>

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

// For one thread.
class EmbeddedJson {
public:
  explicit EmbeddedJson(const Mask& mask, unsigned nesting = 0)
      : mask_(mask), nesting_(nesting), marker_(mask, {.nesting = nesting}) {}

  // The name of the first masked value in a text that starts as JSON does, or null. JSON that is
  // damaged, or as Python prints it, counts too. Quick for a text with no masked name in it.
  const std::string* masked_field(std::string_view text);

  // After `masked_field` has found one: whether the text is sound enough for `for_each_masked`.
  bool is_sound() const { return is_sound_; }
  // Gives the JSON of each masked value, as a part of the text, and whether it is a string that is
  // masked only for the JSON that it holds in turn.
  void for_each_masked(const std::function<void(std::string_view, bool)>& accept) const;

private:
  const std::string* field_in_damaged();

  const Mask& mask_;
  unsigned nesting_;
  EventMarker marker_;
  std::string_view text_;
  bool is_sound_ = false;
  std::vector<assay_event> events_;
  std::deque<std::string> unescaped_;
  MarkedEvents marked_{};
  std::string field_;
};

} // namespace assay
