#include "base/look_alike.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

#include <array>

namespace assay {
namespace {

struct Variant {
  std::string_view character;
  std::string_view escape;
  std::string_view plain;
};

constexpr std::array<Variant, 11> variants{{{"\u00A0", "\\u00a0", " "},
                                            {"\u2009", "\\u2009", " "},
                                            {"\u202F", "\\u202f", " "},
                                            {"\u3000", "\\u3000", " "},
                                            {"\u2011", "\\u2011", "-"},
                                            {"\u2013", "\\u2013", "-"},
                                            {"\u2014", "\\u2014", "-"},
                                            {"\u2018", "\\u2018", "'"},
                                            {"\u2019", "\\u2019", "'"},
                                            {"\u201C", "\\u201c", "\""},
                                            {"\u201D", "\\u201d", "\""}}};

std::string with_variants_as(std::string_view Variant::*form, std::string text) {
  for (const Variant& variant : variants) {
    for (size_t at = 0; (at = text.find(variant.character, at)) != std::string::npos;) {
      text.replace(at, variant.character.size(), variant.*form);
    }
  }
  return text;
}

std::string plain_form(std::string_view name) {
  return folded(with_variants_as(&Variant::plain, std::string(name)));
}

} // namespace

bool look_alike(std::string_view left, std::string_view right) {
  return plain_form(left) == plain_form(right);
}

std::string spelled_out(std::string_view name) {
  return with_variants_as(&Variant::escape, Json(name).dump());
}

} // namespace assay
