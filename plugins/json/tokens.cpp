#include "json/tokens.hpp"

#include "common/utf8.hpp"

#include <array>

namespace assay::json {
namespace {

constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escaped_bytes = "\"\\/\b\f\n\r\t";
constexpr size_t unit_escape_size = 6;

// The UTF-16 unit that the four bytes at `at` spell.
std::optional<uint32_t> hex_unit(const char* at) {
  static constexpr auto values = [] {
    std::array<int8_t, 256> table{};
    table.fill(-1);
    for (int8_t value = 0; value < 16; ++value) {
      table["0123456789abcdef"[value]] = table["0123456789ABCDEF"[value]] = value;
    }
    return table;
  }();
  const auto digit = [&](size_t index) { return values[static_cast<uint8_t>(at[index])]; };
  // Any digit of -1 leaves the sign set.
  const int unit = (digit(0) * 4096) | (digit(1) * 256) | (digit(2) * 16) | digit(3);
  return unit >= 0 ? std::optional<uint32_t>(unit) : std::nullopt;
}

// Unlike a library's encoder, this takes lone surrogates, which JSON allows.
void append_utf8(std::string& text, uint32_t point) {
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  const unsigned following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> following) | (point >> (6 * following)));
  for (unsigned left = following; left-- > 0;) {
    text += static_cast<char>(0x80U | ((point >> (6 * left)) & 0x3FU));
  }
}

// Decodes the \u escape or surrogate pair that `text` starts with, and returns its length.
size_t append_units(std::string& decoded, std::string_view text) {
  const uint32_t first = *hex_unit(&text[2]);
  if ((first & 0xFC00U) == 0xD800 && text.substr(unit_escape_size).starts_with("\\u")) {
    if (const uint32_t second = *hex_unit(&text[unit_escape_size + 2]);
        (second & 0xFC00U) == 0xDC00) {
      append_utf8(decoded, 0x10000 + ((first & 0x3FFU) << 10U) + (second & 0x3FFU));
      return 2 * unit_escape_size;
    }
  }
  append_utf8(decoded, first);
  return unit_escape_size;
}

// Scans a string's content up to `limit`, leaving UTF-8 to the caller: `non_ascii` is set if that
// needs a check. Stops on the closing quote, on a problem, or at the limit as an open string.
Stop scan_content(const char* at, const char* limit, const char* end, bool& non_ascii) {
  bool escaped = false;
  while (true) {
    at = skip_while(at, std::max(at, limit), [&](Block block) {
      non_ascii |= block.non_ascii() != 0;
      return (block.string_stops() ^ Block::all) | block.non_ascii();
    });
    if (at >= limit) {
      return {at, Problem::open_string, escaped};
    }
    if (*at != '\\') {
      return {at, *at == '"' ? Problem::none : Problem::control_character, escaped};
    }
    escaped = true;
    const size_t size = escape_size(at, end);
    if (size == 0) {
      return is_cut_escape({at, end}) ? Stop{end, Problem::open_string} : Stop{at, Problem::escape};
    }
    at += size;
    // Text in most scripts is one escape after another.
    while (limit - at >= static_cast<ptrdiff_t>(unit_escape_size) && at[0] == '\\' &&
           at[1] == 'u' && hex_unit(at + 2)) {
      at += unit_escape_size;
    }
  }
}

} // namespace

bool is_cut_escape(std::string_view rest) {
  return rest.size() == 1 ||
         (rest.size() < unit_escape_size && rest[1] == 'u' &&
          rest.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos);
}

size_t escape_size(const char* at, const char* end) {
  const auto room = static_cast<size_t>(end - at);
  if (room >= unit_escape_size && at[1] == 'u') {
    return hex_unit(at + 2) ? unit_escape_size : 0;
  }
  return room >= 2 && std::ranges::count(escape_letters, at[1]) != 0 ? 2 : 0;
}

Stop scan_rest_of_string(const sdk::Call& call, const char* at, const char* end) {
  // Finding where a stride ends would cost each short string a visit to far memory.
  constexpr size_t first_step = 256;
  bool escaped = false;
  for (size_t step = first_step;; step = std::min(8 * step, stride)) {
    bool non_ascii = false;
    const std::string_view rest(at, end);
    const char* limit = rest.size() <= step ? end : at + common::character_boundary(rest, step);
    const Stop stop = scan_content(at, limit, end, non_ascii);
    escaped |= stop.escaped;
    if (non_ascii && !common::is_utf8({at, stop.at})) {
      const char* bad = at + common::find_bad_utf8({at, stop.at});
      const bool cut_character = stop.at == end && end - bad < 4;
      return cut_character ? Stop{end, Problem::open_string} : Stop{bad, Problem::encoding};
    }
    if (!stop.failed()) {
      return {stop.at + 1, Problem::none, escaped};
    }
    if (stop.problem != Problem::open_string || stop.at == end) {
      return stop;
    }
    if (step == stride) {
      finish_with(call, at, stop.at);
    }
    at = stop.at;
  }
}

std::string_view Quoted::unescape(std::string_view text, std::string& scratch) {
  scratch.clear();
  scratch.reserve(text.size() + sizeof(uint64_t));
  for (size_t slash = 0; (slash = text.find('\\')) != std::string_view::npos;) {
    scratch.append(text.substr(0, slash));
    text.remove_prefix(slash);
    if (text[1] == 'u') {
      text.remove_prefix(append_units(scratch, text));
    } else {
      scratch += escaped_bytes[escape_letters.find(text[1])];
      text.remove_prefix(2);
    }
  }
  return scratch.append(text);
}

} // namespace assay::json
