// Faults that come from copying text out of a chat or a web page, and are hard to see.
#pragma once

#include <assay/plugin.hpp>

namespace assay::common {

// The line that holds `offset`, and up to `following` more.
inline std::string_view lines_at(std::string_view bytes, uint64_t offset, unsigned following = 0) {
  const std::string_view rest = bytes.substr(bytes.substr(0, offset).rfind('\n') + 1);
  size_t end = rest.find('\n');
  for (; following > 0 && end != rest.npos; --following) {
    end = rest.find('\n', end + 1);
  }
  return rest.substr(0, end);
}

// Rewords a syntax error whose line shows such a cause.
inline void name_paste_fault(std::string_view bytes, sdk::Finding& finding) {
  const std::string_view line = lines_at(bytes, finding.offset);
  const std::string_view before_text = line.substr(0, line.find_first_of("\"'#"));
  if (line.starts_with("```")) {
    finding.message = "a Markdown code fence is not part of the format";
    finding.help = "remove the lines of three backticks";
  } else if (before_text.find("\xC2\xA0") != line.npos) {
    finding.message = "the line does not parse, and has a no-break space that looks like a space";
    finding.help = "replace each U+00A0 with an ordinary space";
  }
}

} // namespace assay::common
