#include "tools/logged_arguments.hpp"

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "masks/names.hpp"
#include "masks/pseudonymizer.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr size_t longest_value = size_t{64} << 10U;
constexpr size_t most_arguments = 32;

Json size_and_hash(const Json& value) {
  const std::string text = value.is_string() ? value.text() : value.dump();
  return Json::object({{"bytes", text.size()}, {"sha256", sha256_hex(text)}});
}

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

// The length of the quoted text or comment that `text` starts with, or 0.
size_t enclosed_size(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> marks{
      {{"'", "'"}, {"\"", "\""}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}}};
  for (const auto& [opening, closing] : marks) {
    if (text.starts_with(opening)) {
      const size_t end = text.find(closing, opening.size());
      return end == std::string_view::npos ? text.size() : end + closing.size();
    }
  }
  return 0;
}

// A name in quotes goes too: a caller may well have meant it as a value.
std::string without_literals(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    size_t size = enclosed_size(text);
    if (size > 0 || std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
      size =
          size > 0 ? size : std::find_if_not(text.begin(), text.end(), is_word_byte) - text.begin();
      kept += kept.ends_with('?') ? "" : "?";
    } else {
      size = std::max<size_t>(
          std::find_if_not(text.begin(), text.end(), is_word_byte) - text.begin(), 1);
      kept += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return kept;
}

} // namespace

LoggedArguments::LoggedArguments(const Mask& mask, const std::vector<Argument>& known,
                                 const Json& given)
    : mask_(mask) {
  for (const Json::Member& member : given.members()) {
    const Json& value = member.value;
    const auto argument = std::find_if(known.begin(), known.end(), [&](const Argument& each) {
      return each.field.name == member.key;
    });
    Json& logged = values.slot(cut_to_bytes(member.key, 100));
    if (argument == known.end() || argument->is_document || value.is_object() ||
        (value.is_array() && argument->field.type != Field::Type::strings &&
         argument->items.is_null()) ||
        value.dump().size() > longest_value) {
      logged = size_and_hash(value);
    } else if (value.is_string() && !argument->path &&
               (mentions_masked_name(mask, value.text()) ||
                without_spans(mask, value.text()) != value.text())) {
      logged = without_spans(mask, without_literals(value.text()));
      lost_literals = lost_literals || logged != value;
    } else if (value.is_array() && !argument->path) {
      logged = value;
      for (Json& item : logged.items()) {
        item = item.is_string() ? Json(without_spans(mask, item.text())) : size_and_hash(item);
      }
    } else {
      logged = value;
    }
    if (values.members().size() == most_arguments) {
      break;
    }
  }
}

Error LoggedArguments::loggable(const Error& error) const {
  const bool may_quote = lost_literals && error.kind() == Error::Kind::failed;
  return {error.kind(), may_quote ? "withheld, as it may quote a masked value"
                                  : without_spans(mask_, error.what())};
}

} // namespace assay
