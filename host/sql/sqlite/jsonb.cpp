#include "sql/sqlite/jsonb.hpp"

#include "base/json.hpp"

#include <array>
#include <vector>

namespace assay::sql {
namespace {

// The low half of an element's first byte. The high half gives the size of what follows.
enum Type : uint8_t { first_number = 3, first_text = 7, raw_text = 10, array = 11, object = 12 };

struct Container {
  size_t end;
  bool is_object;
  size_t items = 0;
};

// Moves `at` past the header. Nothing if the element does not fit.
std::optional<size_t> payload_size(std::string_view blob, size_t& at) {
  constexpr unsigned first_long_form = 12;
  uint64_t size = static_cast<uint8_t>(blob[at++]) >> 4U;
  if (size >= first_long_form) {
    const size_t width = size_t{1} << (size - first_long_form);
    size = 0;
    for (const char byte : blob.substr(at, width)) {
      size = size << 8U | static_cast<uint8_t>(byte);
    }
    at += width;
  }
  return at <= blob.size() && size <= blob.size() - at ? std::optional(size) : std::nullopt;
}

std::string scalar(unsigned type, std::string_view payload) {
  constexpr std::array<const char*, first_number> words{"null", "true", "false"};
  return type < first_number ? words.at(type)
         : type < first_text ? std::string(payload)
         : type < raw_text   ? '"' + std::string(payload) + '"'
                             : Json(payload).dump_bytes();
}

} // namespace

std::optional<std::string> jsonb_as_text(std::string_view blob) {
  std::string text;
  std::vector<Container> open;
  for (size_t at = 0; at < blob.size();) {
    const unsigned type = static_cast<uint8_t>(blob[at]) & 0x0FU;
    const auto size =
        payload_size(blob.substr(0, open.empty() ? blob.size() : open.back().end), at);
    if (!size || type > object || (open.empty() && (type < array || at + *size != blob.size()))) {
      return std::nullopt;
    }
    if (!open.empty() && open.back().items++ > 0) {
      text += open.back().is_object && open.back().items % 2 == 0 ? ':' : ',';
    }
    if (type >= array) {
      text += type == object ? '{' : '[';
      open.push_back({at + *size, type == object});
    } else {
      text += scalar(type, blob.substr(at, *size));
      at += *size;
    }
    for (; !open.empty() && open.back().end == at; open.pop_back()) {
      text += open.back().is_object ? '}' : ']';
    }
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

} // namespace assay::sql
