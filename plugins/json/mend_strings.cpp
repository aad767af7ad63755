// Strings in any kind of quotes: where one ends, and what JSON needs changed in it.
#include "json/mending.hpp"

#include <fmt/core.h>

namespace assay::json {
namespace {

using Ending = LooseString::Ending;

// Kinds of quote, as bits of a set.
constexpr unsigned straight_double = 1;
constexpr unsigned curly_double = 2;
constexpr unsigned straight_single = 4;
constexpr unsigned curly_single = 8;
constexpr unsigned doubles = straight_double | curly_double;
constexpr unsigned singles = straight_single | curly_single;

// Bounds the search for a string's end, which may be made again from the next quote.
constexpr size_t most_inner_quotes = 256;

unsigned quote_kind(const char* at, const char* end) {
  if (at >= end || *at != '\xE2') {
    return at >= end ? 0 : *at == '"' ? straight_double : *at == '\'' ? straight_single : 0;
  }
  if (has_word(at, end, "“") || has_word(at, end, "”") || has_word(at, end, "„")) {
    return curly_double;
  }
  return has_word(at, end, "‘") || has_word(at, end, "’") ? curly_single : 0;
}

// Whether the text after a quote is what follows a string, rather than more of it.
bool follows_string(const char* quote_end, const char* end) {
  const char* at = quote_end;
  const char next = next_token(at, end);
  if (next == ',' || next == ':' || next == '}' || next == ']' || next == ')' || at == end) {
    return true;
  }
  if (quote_size(at, end) + odd_space_size(at, end) != 0 || starts_comment(at, end) ||
      opens_data(at, end) || has_word(at, end, fence) || has_any({quote_end, at}, "\r\n")) {
    return true;
  }
  if (next == ';') {
    return skip_space(at + 1, end) == end;
  }
  return at > quote_end && (starts_bare_key(at, end) || starts_known_word(at, end));
}

// Whether the text after a quote is so much like structure that the quote cannot be text.
bool must_follow_string(const char* at, const char* end) {
  const char next = next_token(at, end);
  return next == ':' || next == '}' || next == ']' ||
         (next == ',' && quote_size(skip_space(at + 1, end), end) != 0);
}

// What the cut left of a last escape or character.
std::string_view unfinished_end(std::string_view text, const char* last_escape) {
  if (last_escape != nullptr && last_escape < text.end() &&
      is_cut_escape({last_escape, text.end()})) {
    return {last_escape, text.end()};
  }
  size_t start = text.size();
  while (start > 0 && text.size() - start < 3 && text[start - 1] < 0) {
    if (!common::is_continuation(text[--start])) {
      break;
    }
  }
  return text.substr(common::is_utf8(text.substr(start)) ? text.size() : start);
}

LooseString cut_string(std::string_view opener, const char* end, const char* last_escape) {
  std::string_view text(opener.end(), end);
  text = text.substr(0, text.find("\n```"));
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  // A bracket that ends a later line shows that the quote is missing, not the rest of the text.
  const std::string_view trimmed = trim_end(text);
  const bool lacks_quote =
      has_any(trimmed, "\r\n") && (trimmed.ends_with('}') || trimmed.ends_with(']'));
  return {opener, unfinished_end(text, last_escape), lacks_quote ? Ending::unclear : Ending::cut};
}

// Double quotes that are text must come in pairs, and all such quotes on the string's last line.
LooseString find_closer(std::string_view opener, const char* end, unsigned closers) {
  const LooseString unclear{opener, {opener.end(), 0}, Ending::unclear};
  const char* last_escape = nullptr;
  size_t inner = 0;
  bool has_straight = false;
  for (const char* at = opener.end(); at < end; ++at) {
    if (*at == '\\') {
      last_escape = at++;
      continue;
    }
    if (inner > 0 && (is_line_break(*at) || inner > most_inner_quotes)) {
      return unclear;
    }
    const unsigned kind = quote_kind(at, end);
    if ((kind & closers) == 0) {
      has_straight |= kind == straight_double && closers == curly_double;
      continue;
    }
    const std::string_view quote(at, quote_size(at, end));
    const bool is_paired = (kind & singles) != 0 || inner % 2 == 0;
    if (is_paired && follows_string(quote.end(), end)) {
      return {opener, quote, Ending::closed, inner > 0 || has_straight};
    }
    if (must_follow_string(quote.end(), end)) {
      return unclear;
    }
    ++inner;
  }
  return inner > 0 ? unclear : cut_string(opener, end, last_escape);
}

std::optional<uint32_t> hex_after_escape(std::string_view rest, size_t digits) {
  uint32_t value = 0;
  const char* stop = rest.begin() + std::min(rest.size(), 2 + digits);
  const bool fits =
      rest.size() >= 2 + digits && std::from_chars(rest.begin() + 2, stop, value, 16).ptr == stop;
  return fits && value <= 0x10FFFF ? std::optional(value) : std::nullopt;
}

std::string escaped(uint32_t point) {
  if (point > 0xFFFF) {
    return escaped(0xD7C0 + (point >> 10U)) + escaped(0xDC00 + (point & 0x3FFU));
  }
  return point == '\n'   ? "\\n"
         : point == '\r' ? "\\r"
         : point == '\t' ? "\\t"
                         : fmt::format("\\u{:04x}", point);
}

// A Windows path with single backslashes, some of which only happen to look like escapes.
bool is_raw_path(std::string_view text) {
  if (text.size() < 3 || !is_letter(text[0]) || text.substr(1, 2) != ":\\" ||
      text.find("\\\\") != std::string_view::npos) {
    return false;
  }
  return std::ranges::any_of(
      text, [&](const char& byte) { return byte == '\\' && escape_size(&byte, text.end()) == 0; });
}

void keep_backslash(Editor& editor, const char* at) {
  editor.insert(Certainty::guess, at, "\\", "took a backslash for text, not for an escape");
}

// `rest` starts with a backslash. Returns how much of it was dealt with.
size_t mend_escape(Editor& editor, std::string_view rest, bool is_python) {
  if (const size_t size = escape_size(rest.begin(), rest.end())) {
    return size;
  }
  if (quote_size(rest.begin() + 1, rest.end()) != 0) {
    editor.remove(Certainty::syntax, rest.substr(0, 1), "removed an escape that is not needed");
    return 1;
  }
  const size_t digits = rest.starts_with("\\x") ? 2 : rest.starts_with("\\U") ? 8 : 0;
  if (const auto point = digits == 0 ? std::nullopt : hex_after_escape(rest, digits)) {
    editor.replace(is_python ? Certainty::syntax : Certainty::guess, rest.substr(0, 2 + digits),
                   escaped(*point), "wrote an escape as JSON spells it");
    return 2 + digits;
  }
  if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
    const size_t size = rest.find('\n') + 1;
    editor.remove(Certainty::guess, rest.substr(0, size), "joined a line that a backslash ends");
    return size;
  }
  keep_backslash(editor, rest.begin());
  return 1;
}

void mend_content(Editor& editor, const LooseString& string, Certainty of_line_breaks) {
  const std::string_view text(string.opener.end(), string.closer.begin());
  if (!common::is_utf8(text)) {
    throw BeyondRepair{text.begin() + common::find_bad_utf8(text), "the bytes are not UTF-8"};
  }
  const bool is_path = is_raw_path(text);
  for (const char* at = text.begin(); at < text.end();) {
    if (*at == '\\' && !is_path) {
      at += mend_escape(editor, {at, text.end()}, string.opener == "'");
      continue;
    }
    if (*at == '\\') {
      keep_backslash(editor, at);
    } else if (*at == '"') {
      editor.insert(string.is_guess ? Certainty::guess : Certainty::syntax, at, "\\",
                    "escaped a quote inside a string");
    } else if (*at == '\0') {
      throw BeyondRepair{at, "found a zero byte"};
    } else if (is_control(*at)) {
      editor.replace(is_line_break(*at) ? of_line_breaks : Certainty::syntax, {at, 1},
                     escaped(static_cast<unsigned char>(*at)),
                     "escaped a line break or control character inside a string");
    }
    ++at;
  }
}

// The place of the first `closer` from `from` on that has no opening bracket in `text`.
size_t find_unopened(std::string_view text, char closer, size_t from) {
  const char opener = closer == '}' ? '{' : closer == ']' ? '[' : '(';
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == opener) {
      ++depth;
    } else if (text[at] == closer && depth > 0) {
      --depth;
    } else if (text[at] == closer && at >= from) {
      return at;
    }
  }
  return std::string_view::npos;
}

} // namespace

size_t quote_size(const char* at, const char* end) {
  return quote_kind(at, end) == 0 ? 0 : *at < 0 ? 3 : 1;
}

LooseString LooseString::scan(const sdk::Call& call, const char* at, const char* end) {
  const std::string_view opener(at, quote_size(at, end));
  if (*at == '"') {
    if (const Stop stop = scan_string(call, at, end);
        !stop.failed() && follows_string(stop.at, end)) {
      return {.opener = opener, .closer = {stop.at - 1, 1}, .is_strict = true};
    }
  }
  const unsigned kind = quote_kind(at, end);
  const LooseString string = find_closer(opener, end, kind);
  if (string.ending == Ending::closed) {
    return string;
  }
  // A word processor curls only the quote that was typed last.
  LooseString mixed = find_closer(opener, end, (kind & doubles) != 0 ? doubles : singles);
  mixed.is_guess = true;
  return mixed.ending == Ending::closed && mixed.end() < end ? mixed : string;
}

LooseString LooseString::ended_before(std::string_view closers) const {
  if (ending != Ending::cut || closers.empty()) {
    return *this;
  }
  const std::string_view text = trim_end({opener.end(), closer.begin()});
  const size_t last_run = text.find_last_not_of("]}), \t") + 1;
  if (const size_t at = find_unopened(text, closers.back(), last_run); at != text.npos) {
    return {opener, {trim_end(text.substr(0, at)).end(), 0}, Ending::before_brackets};
  }
  // As in `[{"a": "x}, 1]`, where more than brackets follows the missing quote.
  const bool swallows_values = find_unopened(text, closers.front(), last_run) != text.npos;
  return swallows_values ? LooseString{opener, closer, Ending::unclear} : *this;
}

void LooseString::mend(Editor& editor, Certainty of_line_breaks) const {
  if (is_strict) {
    return;
  }
  if (ending == Ending::unclear) {
    throw BeyondRepair{opener.begin(), "it is not clear where this string ends",
                       R"(add its closing quote, or write the quotes inside it as \")"};
  }
  const Certainty certainty = is_guess ? Certainty::guess : Certainty::syntax;
  constexpr std::string_view reason = "replaced a single or curly quote";
  if (opener != "\"") {
    editor.replace(certainty, opener, "\"", reason);
  }
  mend_content(editor, *this, of_line_breaks);
  if (ending == Ending::cut) {
    editor.replace(Certainty::guess, closer, "\"", "closed a string that was cut off");
  } else if (ending == Ending::before_brackets) {
    editor.replace(Certainty::guess, closer, "\"", "added a missing quote before the brackets");
  } else if (closer != "\"") {
    editor.replace(certainty, closer, "\"", reason);
  }
}

} // namespace assay::json
