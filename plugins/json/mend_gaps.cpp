#include "json/mending.hpp"

namespace assay::json {
namespace {

// A block comment that is never closed runs to the end.
std::string_view comment_at(const char* at, const char* end) {
  const std::string_view rest(at, end);
  if (rest.starts_with("/*")) {
    const size_t close = rest.find("*/", 2);
    return close == std::string_view::npos ? rest : rest.substr(0, close + 2);
  }
  return {at, std::find_if(at, end, is_line_break)};
}

// A comment that ends its line takes the blanks before it along, and a line that it has to itself.
const char* start_of_blanks(const char* floor, const char* at) {
  while (at > floor && (at[-1] == ' ' || at[-1] == '\t')) {
    --at;
  }
  for (const char line_end : {'\n', '\r'}) {
    at -= at > floor && at[-1] == line_end ? 1 : 0;
  }
  return at;
}

void remove_comment(Editor& editor, std::string_view comment, const char* floor, const char* end) {
  const bool is_block = comment.starts_with("/*");
  const char before = comment.begin() > text_begin(editor.call) ? comment.begin()[-1] : ' ';
  if (is_block && !comment.substr(2).ends_with("*/")) {
    editor.remove(Certainty::loss, comment, "removed a comment that is never closed");
  } else if (!is_block && has_any("\"':", {&before, 1}) && has_any(comment, "\"'")) {
    editor.remove(Certainty::guess, comment, "removed a comment that may be the rest of a string");
  } else {
    const bool ends_line = !is_block || (comment.end() < end && is_line_break(*comment.end()));
    editor.remove(
        Certainty::syntax,
        {ends_line ? start_of_blanks(floor, comment.begin()) : comment.begin(), comment.end()},
        "removed a comment");
  }
}

} // namespace

size_t odd_space_size(const char* at, const char* end) {
  if (at >= end || *at >= ' ') {
    return 0;
  }
  for (const std::string_view space : {"\u00A0", "\u200B", "\uFEFF", "\u2002", "\u2003", "\u2009",
                                       "\u2028", "\u2029", "\u202F", "\u3000", "\f", "\v"}) {
    if (has_word(at, end, space)) {
      return space.size();
    }
  }
  return 0;
}

// `#fff` and `#12` are more likely values than comments.
bool starts_comment(const char* at, const char* end) {
  return has_word(at, end, "//") || has_word(at, end, "/*") ||
         (has_word(at, end, "#") && (at + 1 == end || !is_alphanumeric(at[1])));
}

Gap::Gap(const char* at, const char* limit) : begin(at) {
  while (true) {
    if (next_token(at, limit) == ',') {
      ++commas;
      ++at;
      continue;
    }
    const size_t extra =
        starts_comment(at, limit) ? comment_at(at, limit).size() : odd_space_size(at, limit);
    if (extra == 0) {
      break;
    }
    has_extras = true;
    at += extra;
  }
  end = at;
}

void Gap::remove_extras(Editor& editor, size_t kept_commas, Certainty of_commas,
                        std::string_view reason) const {
  for (const char* done = begin;;) {
    const char* at = skip_space(done, end);
    if (at == end) {
      return;
    }
    if (*at == ',') {
      if (kept_commas > 0) {
        --kept_commas;
      } else {
        editor.remove(of_commas, {at, 1}, reason);
      }
      done = at + 1;
    } else if (const size_t size = odd_space_size(at, end)) {
      editor.replace(Certainty::syntax, {at, size}, " ",
                     "replaced a space that JSON does not know");
      done = at + size;
    } else {
      const std::string_view comment = comment_at(at, end);
      remove_comment(editor, comment, done, end);
      done = comment.end();
    }
  }
}

} // namespace assay::json
