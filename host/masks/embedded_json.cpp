#include "masks/embedded_json.hpp"

#include "base/error.hpp"
#include "base/json.hpp"

namespace assay {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string unescaped(std::string_view key) {
  key = key.substr(0, key.find_last_not_of('\\') + 1); // of the closing quote, within a string
  try {
    return key.find('\\') == std::string_view::npos
               ? std::string(key)
               : Json::parse_bytes(fmt::format("\"{}\"", key)).text();
  } catch (const Error&) {
    return std::string(key);
  }
}

} // namespace

bool starts_as_json(std::string_view text) {
  for (const char letter : text) {
    if (letter > ' ') {
      return letter == '{' || letter == '[';
    }
    if (blanks.find(letter) == std::string_view::npos) {
      break;
    }
  }
  return false;
}

std::string key_within(std::string_view text, const std::function<bool(std::string_view)>& picks) {
  constexpr size_t npos = std::string_view::npos;
  if (!starts_as_json(text)) {
    return {};
  }
  for (size_t colon = text.find(':'); colon != npos; colon = text.find(':', colon + 1)) {
    const size_t close = text.find_last_not_of(blanks, colon - 1);
    const size_t open =
        text[close] == '"' || text[close] == '\'' ? text.rfind(text[close], close - 1) : npos;
    if (open == npos) {
      continue;
    }
    if (std::string key = unescaped(text.substr(open + 1, close - open - 1)); picks(key)) {
      return key;
    }
  }
  return {};
}

} // namespace assay
