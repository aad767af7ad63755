#include "policy/mask.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

namespace assay {
namespace {

enum class Shape { separator, lower, upper, digit, caseless };

Shape shape_of(int32_t point) {
  switch (utf8proc_category(point)) {
  case UTF8PROC_CATEGORY_LL:
    return Shape::lower;
  case UTF8PROC_CATEGORY_LU:
  case UTF8PROC_CATEGORY_LT:
    return Shape::upper;
  case UTF8PROC_CATEGORY_ND:
    return Shape::digit;
  case UTF8PROC_CATEGORY_LO:
  case UTF8PROC_CATEGORY_LM:
  case UTF8PROC_CATEGORY_MC:
  case UTF8PROC_CATEGORY_MN:
    return Shape::caseless;
  default:
    return Shape::separator;
  }
}

// A name's letters and digits in lower case, and the offsets at which a word may start or end.
struct Words {
  explicit Words(std::string_view name) {
    const std::string text = is_ascii(name) ? std::string(name) : composed(name);
    Shape before = Shape::separator;
    size_t last_start = 0;
    for (size_t offset = 0; offset < text.size();) {
      int32_t point = 0;
      const auto size = static_cast<size_t>(
          utf8proc_iterate(reinterpret_cast<const uint8_t*>(&text[offset]), -1, &point));
      const Shape shape = shape_of(point);
      if (before == Shape::upper && shape == Shape::lower) {
        breaks[last_start] = true; // the last capital of "HTMLEmail" starts a word
      } else if (shape != before || shape == Shape::caseless) {
        breaks.back() = true;
      }
      if (shape != Shape::separator) {
        last_start = letters.size();
        const std::string_view character = std::string_view(text).substr(offset, size);
        letters += size == 1 ? ascii_lower(character) : folded(character);
        breaks.resize(letters.size() + 1);
      }
      before = shape;
      offset += size;
    }
    breaks.back() = true;
  }

  bool has(std::string_view field) const {
    for (size_t at = letters.find(field); at != std::string::npos;
         at = letters.find(field, at + 1)) {
      const size_t end = at + field.size();
      // "emails" holds the same data as "email".
      if (breaks[at] && (breaks[end] || (letters[end] == 's' && breaks[end + 1]))) {
        return true;
      }
    }
    return false;
  }

  std::string letters;
  std::vector<bool> breaks{true};
};

std::vector<std::string> letters_of(const Json& names) {
  std::vector<std::string> all;
  for (const Json& name : names.items()) {
    if (std::string letters = Words(name.text()).letters; !letters.empty()) {
      all.push_back(std::move(letters));
    }
  }
  return all;
}

} // namespace

Mask::Mask(const Policy& policy)
    : allowed_(letters_of(policy["mask.allow"])),
      makes_tokens_(policy["mask.mode"].text() == "token"),
      locked_by_(policy.entry("mask.fields").locked_by) {
  if (policy.audience() != Audience::owner || !policy.is_default("mask.fields")) {
    fields_ = letters_of(policy["mask.fields"]);
  }
}

bool Mask::hides(std::string_view name) const {
  if (fields_.empty()) {
    return false;
  }
  const Words words(name);
  for (const std::string& field : fields_) {
    if (words.has(field)) {
      return !contains(allowed_, words.letters);
    }
  }
  return false;
}

std::string Mask::explain(std::string_view name) const {
  return fmt::format("`{}` is masked as personal data; {}", name,
                     locked_by_.empty()
                         ? "the owner can lift the mask with mask.allow in the policy, or --no-mask"
                         : "only a change to " + locked_by_ + " can lift the mask");
}

} // namespace assay
