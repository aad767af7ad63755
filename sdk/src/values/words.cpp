#include <assay/values/ascii.hpp>
#include <assay/values/words.hpp>

#include <array>

namespace assay::values {

bool is_missing_marker(std::string_view text) {
  static constexpr std::array<std::string_view, 20> markers{
      "",     "n/a", "na", "n.a.", "#n/a", "<na>", "null", "(null)", "\\n",  "nil",
      "none", "nan", "-",  "--",   "–",    "—",    "?",    ".",      "k.a.", "missing"};
  constexpr size_t longest = 7;
  text = trim(text);
  if (text.size() > longest || (!text.empty() && is_digit(text.back()))) {
    return false;
  }
  return std::ranges::any_of(
      markers, [&](std::string_view marker) { return equal_ignoring_case(text, marker); });
}

std::optional<bool> read_boolean(std::string_view text) {
  const bool is_true = equal_ignoring_case(text, "true");
  return is_true || equal_ignoring_case(text, "false") ? std::optional(is_true) : std::nullopt;
}

} // namespace assay::values
