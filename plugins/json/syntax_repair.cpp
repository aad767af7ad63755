// The json_syntax repair: finds the value among fences and prose, and has it mended.
#include "json/mending.hpp"
#include "json/offers.hpp"
#include "json/records.hpp"

#include <strings.h>

#include <array>

namespace assay::json {
namespace {

constexpr auto npos = std::string_view::npos;

// `[1]` and `[ ]` are common in prose.
bool is_citation(const char* at, const char* end) {
  const char* inside = skip_digits(at + 1, end);
  return *at == '[' && next_token(inside, end) == ']';
}

// The first bracket that opens data, or `end`.
const char* find_data(const char* at, const char* end, bool with_citations) {
  while (at < end && (!opens_data(at, end) || (!with_citations && is_citation(at, end)))) {
    ++at;
  }
  return at;
}

bool starts_scalar(const char* at, const char* end) {
  return quote_size(at, end) != 0 || starts_known_word(at, end);
}

// The end of a fence and of the name of a language after it.
const char* past_fence(const char* at, const char* end) {
  return std::find_if_not(std::find_if(at, end, [](char byte) { return byte != '`'; }), end,
                          is_alphanumeric);
}

// The first bracket that opens a fenced block, or `end`.
const char* find_fenced_data(const char* at, const char* end) {
  const std::string_view text(at, end);
  for (size_t found = 0; (found = text.find(fence, found)) != npos; ++found) {
    if (found == 0 || text[found - 1] == '\n') {
      if (const char* inside = skip_space(past_fence(at + found, end), end);
          opens_data(inside, end)) {
        return inside;
      }
    }
  }
  return end;
}

// Where the value starts, or `end` if there is none.
const char* find_value(const char* at, const char* end) {
  if (at == end || *at == '{' || *at == '[' || quote_size(at, end) != 0) {
    return at;
  }
  if (const char* fenced = find_fenced_data(at, end); fenced < end) {
    return fenced;
  }
  for (const bool with_citations : {false, true}) {
    if (const char* data = find_data(at, end, with_citations); data < end) {
      return data;
    }
  }
  const size_t opening = std::string_view(at, end).find(fence);
  at = opening == npos ? at : skip_space(past_fence(at + opening, end), end);
  const char* after = Gap(at + word_size(at, end), end).end;
  const bool stands_alone = after == end || has_word(after, end, fence);
  return quote_size(at, end) != 0 || (starts_known_word(at, end) && stands_alone) ? at : end;
}

// Words alone hold no value. Digits, quotes, brackets and `name: value` may.
bool may_hold_data(std::string_view prose) {
  for (size_t colon = 0; (colon = prose.find(':', colon)) != npos && ++colon < prose.size();) {
    const size_t next = prose.find_first_not_of(" *", colon);
    if (next != npos && !is_line_break(prose[next])) {
      return true;
    }
  }
  return has_any(prose, "0123456789\"[]{}") || !common::is_utf8(prose) ||
         std::ranges::any_of(prose, [](char byte) { return is_control(byte) && !is_space(byte); });
}

class Surroundings {
public:
  Surroundings(const sdk::Call& call, sdk::EditWriter& writer, bool is_lines)
      : editor_(call, writer), pace_(call, text_begin(call), text_end(call)), is_lines_(is_lines) {}

  // Mends the whole text, or a line. Returns where it stopped, which may be on a later line.
  const char* mend(const char* at, const char* end) {
    at = pass_gap(at, end);
    const char* value = find_value(at, end);
    if (value == end && !is_lines_) {
      throw BeyondRepair{at, "found no JSON value in the text",
                         "check that this is the right file"};
    }
    if (value == end && has_any({at, end}, "\"[]{}")) {
      throw BeyondRepair{at, "this line is a piece of a value, and has no start",
                         "put each whole value on a line of its own, or remove the line"};
    }
    remove_before({at, value});
    for (at = value; at < end;) {
      const bool is_container = *at == '{' || *at == '[';
      const char* value_end = mend_value(editor_, pace_, at, end, is_lines_);
      end = value_end > end ? line_end(editor_.call, value_end, text_end(editor_.call)) : end;
      at = pass_gap(value_end, end);
      if (!is_lines_ || !is_container || !opens_data(at, end)) {
        remove_after(trim_end({at, end}), is_container && !has_any({value_end, at}, ","));
        break;
      }
      editor_.insert(Certainty::syntax, at, "\n", "put a value on a line of its own");
    }
    return end;
  }

private:
  const char* pass_gap(const char* at, const char* end) {
    const Gap gap(at, end);
    gap.tidy(editor_, 0);
    return gap.end;
  }

  void remove_prose(std::string_view prose, bool is_fenced_off,
                    Certainty at_best = Certainty::syntax) {
    if (!is_fenced_off && (prose.find("\":") != npos || prose.find("':") != npos)) {
      throw BeyondRepair{prose.begin(), "found keys outside the value",
                         "look for a bracket that is missing, or that closes too early"};
    }
    if (is_lines_ || may_hold_data(prose)) {
      editor_.remove(Certainty::loss, prose, "removed text outside the value, which may hold data");
    } else {
      editor_.remove(at_best, prose, "removed prose around the value");
    }
  }

  void remove_before(std::string_view text) {
    const size_t last = text.rfind(fence);
    const bool is_fenced =
        last != npos && Gap(past_fence(&text[last], text.end()), text.end()).end == text.end();
    const size_t prose_size = is_fenced ? text.find_last_not_of('`', last) + 1 : text.size();
    if (const std::string_view prose = text.substr(0, prose_size); !prose.empty()) {
      // One word may be a key or a tag rather than prose.
      remove_prose(prose, is_fenced,
                   is_fenced || has_any(trim_end(prose), " ") ? Certainty::syntax
                                                              : Certainty::guess);
    }
    if (is_fenced) {
      editor_.remove(Certainty::syntax, text.substr(prose_size), "removed a code fence");
    }
  }

  void remove_after(std::string_view text, bool may_be_prose) {
    const bool is_fenced = text.starts_with(fence);
    if (is_fenced || text.starts_with(';')) {
      const size_t size = std::min(text.find_first_not_of(text[0]), text.size());
      editor_.remove(Certainty::syntax, text.substr(0, size),
                     is_fenced ? "removed a code fence" : "removed a semicolon");
      text.remove_prefix(size);
    }
    const char* first = skip_space(text.begin(), text.end());
    if (first == text.end()) {
      return;
    }
    if (text.find_first_not_of("]}, \t\r\n") == npos) {
      editor_.remove(Certainty::guess, text, "removed a closing bracket that closes nothing");
      return;
    }
    const bool starts_value = opens_data(first, text.end()) || starts_scalar(first, text.end());
    const char* second = is_fenced      ? find_fenced_data(first, text.end())
                         : starts_value ? first
                                        : find_data(first, text.end(), false);
    if (second < text.end()) {
      throw BeyondRepair{second, "a second value follows the first",
                         "put the values in one array, or each on a line of a .jsonl file"};
    }
    if (!is_fenced && !may_be_prose) {
      throw BeyondRepair{first, "the text goes on after its value",
                         "look for a bracket that is missing, or that closes too early"};
    }
    remove_prose(text, is_fenced);
  }

  Editor editor_;
  Pace pace_;
  bool is_lines_;
};

bool is_named_as_lines(std::string_view path) {
  const std::string extension(path.substr(std::min(path.rfind('.'), path.size())));
  return std::ranges::any_of(std::array{".jsonl", ".ndjson", ".geojsonl"}, [&](const char* known) {
    return strcasecmp(extension.c_str(), known) == 0;
  });
}

void mend_document(const sdk::Call& call, sdk::EditWriter& edits) {
  if (Listener nobody; parse_document(call, nobody).failed()) {
    Surroundings(call, edits, false).mend(text_begin(call), text_end(call));
  }
}

void mend_lines(const sdk::Call& call, sdk::EditWriter& edits) {
  Surroundings surroundings(call, edits, true);
  const char* done = text_begin(call);
  Listener nobody;
  parse_lines(call, {offset_of(call, done), call.bytes().size()}, nobody,
              [&](Stop stop, std::string_view line) {
                if (!stop.failed() || line.begin() < done) {
                  return true;
                }
                if (done == text_begin(call) && report_if_one_document(call)) {
                  return false;
                }
                done = surroundings.mend(line.begin(), line.end());
                return true;
              });
}

// Text in another encoding is beyond repair for that reason, whatever else it looks like.
void report_beyond_repair(const sdk::Call& call, const BeyondRepair& refusal) {
  const std::string_view rest(refusal.at, text_end(call));
  if (common::find_bad_utf8(rest.substr(0, 4)) == 0) {
    common::report_bad_utf8(call, offset_of(call, refusal.at));
  } else if (rest.starts_with('\0')) {
    report_in_document(call, {refusal.at, Problem::value});
  } else {
    call.error({.code = "json.beyond-repair",
                .message = refusal.why,
                .help = refusal.help,
                .offset = offset_of(call, refusal.at)});
  }
}

} // namespace

void repair_syntax(const sdk::Call& call, sdk::EditWriter& edits) {
  try {
    (is_named_as_lines(call.path()) ? mend_lines : mend_document)(call, edits);
  } catch (const BeyondRepair& refusal) {
    report_beyond_repair(call, refusal);
  }
}

} // namespace assay::json
