// A repair for a format that another plugin judges: it escapes the bare ampersands in XML that was
// put together from strings. The host applies the edits and has the XML validator check the result.
#include <assay/repair.hpp>

#include <algorithm>
#include <array>
#include <cctype>

ASSAY_MANIFEST(R"(
name = "xml_ampersands"
description = "Mends XML that has bare ampersands"
codes = ["xml_ampersands.encoding"]

[repairs.xml_ampersands]
description = "Writes each & that starts no reference as &amp;"
formats = ["xml"]
)");

namespace {

namespace sdk = assay::sdk;

constexpr size_t npos = std::string_view::npos;

// The length of the markup at the start of `text`, in which an ampersand may stand for itself.
size_t literal_size(std::string_view text) {
  using Marks = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] :
       std::array<Marks, 3>{{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}}) {
    if (text.starts_with(open)) {
      return std::min(text.find(close, open.size()), text.size());
    }
  }
  if (!text.starts_with("<!")) {
    return 1;
  }
  // A declaration, whose quoted parts may hold anything.
  size_t at = 0;
  while ((at = text.find_first_of("\"'[>", at + 1)) != npos && text[at] != '[' && text[at] != '>') {
    at = std::min(text.find(text[at], at + 1), text.size());
  }
  return std::min(at, text.size());
}

bool is_name_part(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("#_:.-").find(letter) != npos;
}

void propose(const sdk::Call& call, sdk::EditWriter& edits) {
  constexpr size_t progress_step = 1U << 20U;
  const std::string_view text = call.bytes();
  if (const size_t zero = text.substr(0, 4).find('\0'); zero != npos) {
    call.error({.code = "xml_ampersands.encoding",
                .message = "the document is in UTF-16 or UTF-32",
                .help = "convert it to UTF-8 first",
                .offset = zero});
    return;
  }
  size_t done = 0;
  for (size_t at = 0; (at = text.find_first_of("<&", at)) != npos;) {
    if (at - done >= progress_step) {
      call.progress(done, at);
      done = at;
    }
    if (text[at] == '<') {
      at += literal_size(text.substr(at));
      continue;
    }
    const std::string_view after = text.substr(++at);
    const size_t name_size = std::ranges::find_if_not(after, is_name_part) - after.begin();
    if (name_size == 0) {
      edits.replace(ASSAY_EDIT_SYNTAX, at - 1, at, "&amp;", "a bare & must be escaped");
    } else if (!after.substr(name_size).starts_with(';')) {
      edits.replace(ASSAY_EDIT_GUESS, at - 1, at, "&amp;",
                    "a bare & must be escaped, unless it is a reference that lost its semicolon");
    }
  }
}

} // namespace

ASSAY_OFFERS(sdk::repair<propose>("xml_ampersands"))
