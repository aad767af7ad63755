#include "json/faults.hpp"

#include "json/dialects.hpp"

#include <fmt/core.h>

namespace assay::json {
namespace {

constexpr std::string_view spaces = " \t\r\n";

struct Cause {
  std::string_view code;
  std::string message;
  std::string_view help;
  const char* at = nullptr; // if not where the parser stopped
};

// The text on both sides of a fault.
struct ErrorContext {
  explicit ErrorContext(const ParseFailure& fault)
      : problem(fault.stop.problem), is_line(fault.is_line),
        before(fault.text.data(), fault.stop.at), after(fault.stop.at, fault.text.end()) {
    before = before.substr(0, before.find_last_not_of(spaces) + 1);
  }

  bool starts_with_any(std::initializer_list<std::string_view> starts) const {
    return std::ranges::any_of(starts, [&](auto start) { return after.starts_with(start); });
  }
  bool starts_value() const {
    return is_digit(after[0]) || starts_with_any({"\"", "-", "[", "{", "true", "false", "null"});
  }
  bool wants_separator() const {
    return problem == Problem::array_separator || problem == Problem::object_separator;
  }
  // After a whole value that is on one line.
  bool starts_second_line() const {
    const std::string_view value = before.substr(before.find_first_not_of(spaces));
    return starts_value() && std::find(before.end(), after.begin(), '\n') != after.begin() &&
           value.find('\n') == std::string_view::npos;
  }
  bool is_cut() const {
    const auto begins = [&](std::string_view word) { return word.starts_with(after); };
    return after.empty() || (problem == Problem::value && !before.empty() &&
                             (begins("true") || begins("false") || begins("null")));
  }

  Problem problem;
  bool is_line;
  std::string_view before; // without the white space at its end
  std::string_view after;
};

std::string_view expectation(Problem problem) {
  switch (problem) {
  case Problem::key:
    return "a key in double quotes";
  case Problem::colon:
    return "a colon after the key";
  case Problem::array_separator:
    return "a comma or the ] that closes the array";
  case Problem::object_separator:
    return "a comma or the } that closes the object";
  case Problem::open_string:
    return "the quote that closes the string";
  case Problem::number:
    return "the rest of the number";
  case Problem::end:
    return "nothing after the value";
  default:
    return "a value";
  }
}

Cause truncated(const ErrorContext& scene, std::string_view expected) {
  return {"json.truncated",
          fmt::format("the {} ends early: expected {}", scene.is_line ? "line" : "text", expected),
          scene.is_line
              ? "each line must hold one whole value; if the file was cut off, get it again"
              : "it was probably cut off: get it again. The json_syntax repair can "
                "close what is open, but not bring back what is missing",
          scene.after.end()};
}

Cause in_string(const ErrorContext& scene) {
  if (scene.problem == Problem::escape) {
    return {"json.escape", "this backslash starts none of JSON's escapes",
            R"(write a backslash as \\; the escapes are \" \\ \/ \b \f \n \r \t and \u with four )"
            "hex digits"};
  }
  if (scene.starts_with_any({"\n", "\r"})) {
    return {"json.line-break", "the line ends inside a string",
            R"(add the closing quote if it is missing, or write the line break as \n)"};
  }
  return {"json.control-character", "a string holds a control character that is not escaped",
          R"(write a tab as \t and other control characters as \u00XX)"};
}

Cause after_the_value(const ErrorContext& scene) {
  const std::string_view gap(scene.before.end(), scene.after.begin());
  if (scene.is_line && gap.find('\r') != std::string_view::npos) {
    return {"jsonl.line-ends", "values are separated by a carriage return alone",
            "save the file with LF or CRLF line ends"};
  }
  if (scene.is_line) {
    return {"json.trailing-content", "the line goes on after its value",
            "put each value on a line of its own, with no comma after it"};
  }
  if (scene.starts_second_line()) {
    return {"json.lines", "a second value starts on a new line, as in JSON Lines",
            "name the file .jsonl, or put the values in one array"};
  }
  return {"json.trailing-content", "the text goes on after its one top-level value",
          "remove what follows, or put the values in one array"};
}

Cause comment() {
  return {"json.comment", "found a comment, which JSON does not allow",
          "remove it; the json_syntax repair does so"};
}

Cause last_comma(const char* at) {
  return {"json.trailing-comma", "a comma comes right before a closing bracket",
          "remove it; the json_syntax repair does so", at};
}

bool is_passable(const Cause& cause) {
  return cause.code == comment().code || cause.code == last_comma(nullptr).code;
}

// Notes the first comment and the first trailing comma.
struct Lenience : Listener {
  bool skip_comment(const char*& at, const char* end) {
    const char* begin = at;
    const bool is_comment = pass_comment(at, end, true);
    first_comment = first_comment == nullptr && is_comment ? begin : first_comment;
    return is_comment;
  }
  void trailing_comma(const char* at) { first_comma = first_comma != nullptr ? first_comma : at; }

  const char* first_comment = nullptr;
  const char* first_comma = nullptr;
};

// Habits from other languages, and bytes that do not belong in text.
std::optional<Cause> foreign(const ErrorContext& scene) {
  if (scene.after[0] == '\0') {
    return Cause{"json.nul-byte", "found a zero byte, which JSON text cannot hold",
                 "if the file is UTF-16, name that encoding (--encoding); otherwise it is damaged"};
  }
  if (scene.starts_with_any({"//", "/*", "#"})) {
    return comment();
  }
  if (scene.starts_with_any({"```"})) {
    return Cause{"json.code-fence", "found a Markdown code fence around the JSON",
                 "remove it; the json_syntax repair does so"};
  }
  if (scene.starts_with_any({"\xEF\xBB\xBF", "\u00A0", "\u200B"})) {
    return Cause{"json.invisible-character",
                 "found a no-break space, a zero-width space or a stray byte order mark",
                 "remove it: only spaces, tabs and line ends may stand between tokens"};
  }
  if (scene.problem != Problem::value && scene.problem != Problem::key) {
    return std::nullopt;
  }
  if (scene.starts_with_any({"'", "‘", "’", "“", "”", "„"})) {
    return Cause{"json.quotes", "found a single or curly quote, expected a straight double quote",
                 "use double quotes; the json_syntax repair does so"};
  }
  if (scene.problem == Problem::key) {
    return std::nullopt;
  }
  if (scene.starts_with_any({"True", "False", "None", "TRUE", "FALSE", "NULL", "undefined"})) {
    return Cause{"json.constant", "found a constant from another language",
                 "JSON has only true, false and null, in lower case"};
  }
  if (scene.starts_with_any({"<"}) && scene.before.empty()) {
    return Cause{"json.markup", "found HTML or XML, expected JSON",
                 "a download may have saved an error page: get the file again"};
  }
  return std::nullopt;
}

Cause unexpected(const ErrorContext& scene) {
  const char found = scene.after[0];
  const bool closes = found == ']' || found == '}';
  const std::string_view name = closes                 ? "a closing bracket"
                                : found == ','         ? "a comma"
                                : found == ':'         ? "a colon"
                                : scene.starts_value() ? "a value"
                                                       : "text without quotes";
  return {"json.syntax", fmt::format("found {}, expected {}", name, expectation(scene.problem)),
          "correct the text here, or just before"};
}

Cause misplaced(const ErrorContext& scene) {
  const char found = scene.after[0];
  const bool closes = found == ']' || found == '}';
  if (closes && scene.before.ends_with(',')) {
    return last_comma(&scene.before.back());
  }
  if (scene.wants_separator() && scene.starts_value()) {
    return {"json.missing-comma", "found another value, expected a comma before it",
            R"(add the comma or, if a quote inside a string ended it early, write that as \")"};
  }
  if (scene.problem == Problem::key && (is_letter(found) || is_digit(found) || found == '_')) {
    return {"json.bare-key", "found a key without quotes",
            "put it in double quotes; the json_syntax repair does so"};
  }
  return unexpected(scene);
}

Cause explain(const ErrorContext& scene) {
  if (scene.before.empty() && scene.after.empty()) {
    return {"json.empty", "the text is empty, expected one JSON value",
            "get the file again; an empty collection is written [] or {}"};
  }
  if (scene.is_cut()) {
    return truncated(scene, expectation(scene.problem));
  }
  if (scene.problem == Problem::escape || scene.problem == Problem::control_character) {
    return in_string(scene);
  }
  const bool wants_number = scene.problem == Problem::value || scene.problem == Problem::number;
  if (wants_number && scene.starts_with_any({"NaN", "nan", "Infinity", "+Infinity"})) {
    return {"json.non-finite", "found a number that is not finite, which JSON cannot hold",
            "write null or a string instead"};
  }
  if (scene.problem == Problem::number || (wants_number && scene.starts_with_any({"+", "."}))) {
    return {"json.number", "this number is not in JSON's form",
            "a number has no plus sign or leading zero, and has digits on both sides of its "
            "point; put a code with leading zeros in quotes"};
  }
  if (auto cause = foreign(scene)) {
    return *cause;
  }
  return scene.problem == Problem::end ? after_the_value(scene) : misplaced(scene);
}

void report_cause(const sdk::Call& call, const Cause& cause, const char* stopped_at) {
  call.error({.code = cause.code,
              .message = cause.message,
              .help = cause.help,
              .offset = offset_of(call, cause.at != nullptr ? cause.at : stopped_at)});
}

} // namespace

void report_too_deep(const sdk::Call& call, const char* at) {
  call.unchecked({.code = "json.too-deep",
                  .message = fmt::format("values nest more than {} deep", max_depth(call)),
                  .help = "raise plugins.json.max_depth in the policy",
                  .offset = offset_of(call, at)});
}

void report(const sdk::Call& call, const ParseFailure& fault) {
  const ErrorContext scene(fault);
  if (scene.problem == Problem::too_deep) {
    // However deep it goes, a container must end in a bracket.
    const char last = fault.text[fault.text.find_last_not_of(spaces)];
    if (last == ']' || last == '}') {
      report_too_deep(call, fault.stop.at);
    } else {
      report_cause(call, truncated(scene, "a closing bracket"), fault.stop.at);
    }
  } else if (common::find_bad_utf8(scene.after.substr(0, 4)) == 0) {
    common::report_bad_utf8(call, offset_of(call, fault.stop.at));
  } else {
    report_cause(call, explain(scene), fault.stop.at);
  }
}

bool looks_like_lines(const ParseFailure& fault) {
  return fault.stop.problem == Problem::end && ErrorContext(fault).starts_second_line();
}

void report_in_document(const sdk::Call& call, Stop stop) {
  report(call, {stop, {text_begin(call), text_end(call)}});
}

void report_rest_of_document(const sdk::Call& call, Stop first) {
  const std::string_view text(text_begin(call), text_end(call));
  if (!is_passable(explain(ErrorContext({first, text})))) {
    report(call, {first, text});
    return;
  }
  Lenience passed;
  const Stop stop = parse_document(call, passed);
  if (passed.first_comment != nullptr) {
    report_cause(call, comment(), passed.first_comment);
  }
  if (passed.first_comma != nullptr) {
    report_cause(call, last_comma(passed.first_comma), stop.at);
  }
  if (!stop.failed()) {
    return;
  }
  if (const ErrorContext scene({stop, text}); !is_passable(explain(scene))) {
    report(call, {stop, text});
  } else if (scene.after.starts_with("/*")) {
    report_cause(call, truncated(scene, "the end of a comment"), stop.at);
  } else {
    report_cause(call, unexpected(scene), stop.at);
  }
}

void report_in_jsonc(const sdk::Call& call, Stop stop) {
  const char* end = text_end(call);
  const char* first = skip_space(text_begin(call), end);
  while (pass_comment(first, end)) {
    first = skip_space(first, end);
  }
  // The programs that read such files take one with no value for one with no settings.
  if (first == end) {
    call.warning({.code = "json.empty",
                  .message = "the file has no value",
                  .help = "if it should hold settings, restore it"});
    return;
  }
  const ParseFailure fault{stop, {text_begin(call), end}};
  const ErrorContext scene(fault);
  if (stop.problem == Problem::too_deep || common::find_bad_utf8(scene.after.substr(0, 4)) == 0) {
    report(call, fault);
    return;
  }
  Cause cause = explain(scene);
  if (is_passable(cause)) {
    cause = scene.after.starts_with("/*") ? truncated(scene, "the end of a comment")
                                          : unexpected(scene);
  }
  // That repair would remove the comments.
  cause.help = cause.help.substr(
      0, std::min(cause.help.find("; the json_syntax"), cause.help.find(". The json_syntax")));
  report_cause(call, cause, stop.at);
}

bool report_if_one_document(const sdk::Call& call) {
  if (Listener nobody; parse_document(call, nobody).failed()) {
    return false;
  }
  call.error({.code = "jsonl.one-document",
              .message = "this is one JSON value over several lines, expected a value on each line",
              .help = "name the file .json",
              .offset = offset_of(call, skip_space(text_begin(call), text_end(call)))});
  return true;
}

} // namespace assay::json
