// assay_describe man|bash|zsh|fish VERSION
#include "describe.hpp"

#include "base/text.hpp"

namespace assay::packaging {

std::string explanation(const Field& field) {
  std::string text = field.description;
  if (!field.choices.empty()) {
    text += (text.empty() ? "" : ": ") + join(field.choices, ", ");
  }
  if (!field.fallback.text().empty()) {
    text += fmt::format(" (default {})", field.fallback.text());
  }
  return text;
}

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  return join(split(text, letter), replacement);
}

} // namespace assay::packaging

int main(int count, char** words) {
  using namespace assay::packaging;
  const std::string_view kind = count == 3 ? words[1] : "";
  if (kind == "man") {
    fmt::print("{}", man_page(words[2]));
  } else if (kind == "bash") {
    fmt::print("{}", bash_completion());
  } else if (kind == "zsh") {
    fmt::print("{}", zsh_completion());
  } else if (kind == "fish") {
    fmt::print("{}", fish_completion());
  } else {
    fmt::print(stderr, "usage: assay_describe man|bash|zsh|fish VERSION\n");
    return 2;
  }
  return 0;
}
