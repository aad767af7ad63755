#include "detect/kind.hpp"

#include "base/text.hpp"
#include "detect/words.hpp"

#include <algorithm>

namespace assay::detect {

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) {
    return std::nullopt;
  }
  return static_cast<Kind>(found - kind_names.begin());
}

std::string normalised(Kind kind, std::string_view value) {
  const bool drops_marks =
      kind == Kind::phone || kind == Kind::card || kind == Kind::iban || kind == Kind::national_id;
  std::string result;
  bool follows_space = false;
  for (const char byte : is_ascii(value) ? ascii_lower(value) : folded(value)) {
    if (is_one_of(byte, " \t\r\n")) {
      follows_space = !drops_marks && !result.empty();
    } else if (!drops_marks || !is_one_of(byte, "+-./()")) {
      if (follows_space) {
        result += ' ';
      }
      result += byte;
      follows_space = false;
    }
  }
  return result;
}

} // namespace assay::detect
