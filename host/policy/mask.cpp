#include "policy/mask.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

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

Shape ascii_shape(std::string_view text, size_t at) {
  const char byte = at < text.size() ? text[at] : ' ';
  return byte >= 'a' && byte <= 'z'   ? Shape::lower
         : byte >= 'A' && byte <= 'Z' ? Shape::upper
         : byte >= '0' && byte <= '9' ? Shape::digit
                                      : Shape::separator;
}

// As `Words::breaks`, before the byte at this offset.
bool is_break(std::string_view text, size_t at) {
  const Shape before = ascii_shape(text, at - 1);
  const Shape shape = ascii_shape(text, at);
  return shape == Shape::upper
             ? before != Shape::upper || ascii_shape(text, at + 1) == Shape::lower
             : shape != before && (shape != Shape::lower || before != Shape::upper);
}

// As `Words::has`, for a field that starts at this offset. Bytes beyond ASCII count as separators.
bool has_at(std::string_view text, size_t at, std::string_view field) {
  const size_t begin = at;
  const auto takes = [&](char letter) {
    while (at < text.size() && ascii_shape(text, at) == Shape::separator) {
      ++at;
    }
    return at < text.size() && (text[at++] | ' ') == letter;
  };
  return std::ranges::all_of(field, takes) && is_break(text, begin) &&
         (is_break(text, at) || (takes('s') && is_break(text, at)));
}

// Whole cells and documents are searched, so only likely starts are tried: the field's first letter
// before its second, or before what may be a separator.
bool has_in_ascii(std::string_view text, std::string_view field) {
  using Bytes = signed char __attribute__((vector_size(16)));
  const auto lowered = [&](size_t at) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    return bytes | ' ';
  };
  const auto is_at = [&](size_t at) {
    return (text[at] | ' ') == field[0] && ascii_shape(text, at) != Shape::separator &&
           has_at(text, at, field);
  };
  size_t at = 0;
  for (; field.size() > 1 && at + sizeof(Bytes) < text.size(); at += sizeof(Bytes)) {
    const Bytes next = lowered(at + 1);
    const Bytes likely =
        (lowered(at) == field[0]) & ((next == field[1]) | (next < 'a') | (next > 'z'));
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(likely & 1);
    for (size_t half = 0; half < 2; ++half) {
      for (uint64_t bits = halves[half]; bits != 0; bits &= bits - 1) {
        if (is_at(at + half * 8 + std::countr_zero(bits) / 8)) {
          return true;
        }
      }
    }
  }
  for (; at < text.size(); ++at) {
    if (is_at(at)) {
      return true;
    }
  }
  return false;
}

// One for each letter, in either case. Other bytes share them.
uint32_t bit_of(char byte) { return 1U << (static_cast<uint8_t>(byte) & 31U); }

// Most short texts lack some letter of each field. A long one counts as having all.
uint32_t letters_in(std::string_view text) {
  constexpr size_t longest = 48;
  uint32_t letters = text.size() > longest ? UINT32_MAX : 0;
  for (const char byte : text.size() > longest ? "" : text) {
    letters |= bit_of(byte);
  }
  return letters;
}

// Whether no character folds to ASCII, as ß does. It knows the commonest scripts, by first byte.
bool folds_plainly(std::string_view text) {
  return text.find("ß") == std::string_view::npos && std::ranges::all_of(text, [](uint8_t byte) {
           return byte <= 0xC3 || (byte >= 0xCE && byte <= 0xE0) || (byte >= 0xE3 && byte <= 0xED);
         });
}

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
  const bool is_plain = is_ascii(name);
  if (is_plain || (folds_plainly(name) && std::ranges::all_of(fields_, is_ascii))) {
    const uint32_t letters = letters_in(name);
    const bool is_found = std::ranges::any_of(fields_, [&](const std::string& field) {
      return std::ranges::all_of(field, [&](char byte) { return (letters & bit_of(byte)) != 0; }) &&
             has_in_ascii(name, field);
    });
    if (!is_found || (is_plain && allowed_.empty())) {
      return is_found;
    }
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
