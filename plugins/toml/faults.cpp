#include "toml/faults.hpp"

#include "common/pasted_text.hpp"

#include <algorithm>
#include <array>

namespace assay::toml_format {
namespace {

constexpr sdk::Finding beyond_library{
    "toml.unsupported", "a leap second or a very long number, which Assay cannot read",
    "put the value in quotes, so that it is text"};
constexpr sdk::Finding repeat{"toml.duplicate-key", "this key or table is already defined",
                              "remove or rename one of the two, or join the tables"};
constexpr sdk::Finding escape{"toml.escape", "a backslash starts an escape that TOML 1.0 lacks",
                              "double the backslash, or use single quotes"};
constexpr sdk::Finding unfinished{"toml.truncated", "the file ends inside a key, value or header",
                                  "close the quote or bracket; if the file was cut, restore it"};
constexpr sdk::Finding text{"toml.string", "a string holds a line break or control character",
                            "close the quote, or use triple quotes for several lines"};
constexpr sdk::Finding number{"toml.number", "a number is malformed or out of range",
                              "quote it if it is text, such as a version or a code"};
constexpr sdk::Finding moment{"toml.datetime", "a date or time is malformed or impossible",
                              "write it as in 2024-12-31T23:59:00Z, or quote it"};
constexpr sdk::Finding inline_table{
    "toml.syntax", "an inline table is malformed",
    "TOML 1.0 wants it on one line, with no comma after its last value"};
constexpr sdk::Finding array{"toml.syntax", "an array lacks a comma, a value or its bracket",
                             "put one comma between values, and close the array"};
constexpr sdk::Finding value{"toml.value", "a value is missing, or is text without quotes",
                             "quote text; write true and false in lower case"};
constexpr sdk::Finding line_end{"toml.syntax", "a line ends in a carriage return alone",
                                "save the file with LF or CRLF line ends"};
constexpr sdk::Finding other{"toml.syntax", "the text here does not follow TOML 1.0",
                             "write one key = value or [table] to a line"};

struct Wording {
  std::string_view clue;
  const sdk::Finding* finding;
};

// The first clue that the reason holds decides.
constexpr std::array<Wording, 21> wordings{
    {{"cannot redefine", &repeat},
     {"cannot insert", &repeat},
     {"second between 0 and 59 (inclusive), saw 60", &beyond_library},
     {"exceeds length limit", &beyond_library},
     {"exceeds maximum precision", &beyond_library},
     {"value too long", &beyond_library},
     {"after '\\r'", &line_end},
     {"end-of-file", &unfinished},
     {"escape sequence", &escape},
     {"unicode scalar", &escape},
     {"parsing string", &text},
     {"literal string", &text},
     {"integer:", &number},
     {"floating-point:", &number},
     {"parsing date", &moment},
     {"parsing time", &moment},
     {"inline table:", &inline_table},
     {"parsing array:", &array},
     {"parsing value:", &value},
     {"boolean:", &value},
     {"expected value", &value}}};

} // namespace

void report_fault(const sdk::Call& call, std::string_view reason, uint64_t offset) {
  const auto* wording = std::find_if(wordings.begin(), wordings.end(), [&](const Wording& each) {
    return reason.find(each.clue) != std::string_view::npos;
  });
  sdk::Finding finding = wording == wordings.end() ? other : *wording->finding;
  finding.offset = offset;
  common::name_paste_fault(call.bytes(), finding);
  call.report(finding.code == beyond_library.code ? ASSAY_SEVERITY_UNCHECKED : ASSAY_SEVERITY_ERROR,
              finding);
}

} // namespace assay::toml_format
