#include "text/other_content.hpp"

#include <algorithm>
#include <array>

namespace assay::text {
namespace {

constexpr size_t npos = std::string_view::npos;

// Every packet of an MPEG transport stream starts with the same byte.
bool is_transport_stream(std::string_view bytes) {
  constexpr size_t packet_size = 188;
  constexpr size_t packets_seen = 8;
  for (size_t at = 0; at < std::min(bytes.size(), packets_seen * packet_size); at += packet_size) {
    if (bytes[at] != 'G') {
      return false;
    }
  }
  return bytes.size() >= 2 * packet_size;
}

// An installer is a script with an archive or a program after its last line.
bool is_script_with_payload(std::string_view bytes, size_t fault) {
  constexpr std::array signatures{"\x1F\x8B",
                                  "BZh",
                                  "\xFD"
                                  "7zXZ",
                                  "\x28\xB5\x2F\xFD",
                                  "PK\3\4",
                                  "\177ELF"};
  constexpr size_t tar_magic_offset = 257;
  const std::string_view line = bytes.substr(bytes.substr(0, fault).rfind('\n') + 1);
  return bytes.starts_with("#!") &&
         (line.substr(std::min(tar_magic_offset, line.size())).starts_with("ustar") ||
          std::any_of(signatures.begin(), signatures.end(),
                      [&](const char* signature) { return line.starts_with(signature); }));
}

bool names_other_encoding(std::string_view head, std::string_view keyword) {
  for (size_t at = head.find(keyword); at != npos; at = head.find(keyword, at + 1)) {
    const std::string_view rest = head.substr(at + keyword.size());
    const size_t name = rest.find_first_not_of(" \t:=\"'");
    if (name != npos && rest.find_first_of(":=\"") < name && rest[name] >= 'a' &&
        rest[name] <= 'z') {
      return !rest.substr(name).starts_with("utf");
    }
  }
  return false;
}

// HTML and CSS say `charset` near the top; Python, Emacs and XML say `coding` in the first two
// lines.
bool declares_other_encoding(std::string_view bytes) {
  constexpr size_t head_size = 4096;
  std::string head(bytes.substr(0, head_size));
  for (char& letter : head) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  const size_t second_line_end = head.find('\n', head.find('\n') + 1);
  return names_other_encoding(head, "charset") ||
         names_other_encoding(std::string_view(head).substr(0, second_line_end), "coding");
}

} // namespace

std::optional<sdk::Finding> explain_other_content(std::string_view bytes, size_t fault) {
  if (is_transport_stream(bytes)) {
    return sdk::Finding{.code = "text.video",
                        .message = "the file is an MPEG transport stream, not text",
                        .help = "check it with a video tool, such as ffprobe"};
  }
  // ncurses ships one for the terminal called xterm.js.
  if (bytes.starts_with("\x1A\x01") || bytes.starts_with("\x1E\x02")) {
    return sdk::Finding{.code = "text.terminfo",
                        .message = "the file is a compiled terminal description, not text",
                        .help = "check it with infocmp"};
  }
  if (is_script_with_payload(bytes, fault)) {
    return sdk::Finding{.code = "text.payload",
                        .message = "the script carries packed data from here on",
                        .help = "compare the file's SHA-256 with its publisher's",
                        .offset = fault};
  }
  if (bytes[fault] != '\0' && declares_other_encoding(bytes)) {
    return sdk::Finding{.code = "text.declared-encoding",
                        .message =
                            "the file declares an encoding other than UTF-8, and uses it here",
                        .help = "to check it, name that encoding (--encoding, the encoding "
                                "argument or the policy)",
                        .offset = fault};
  }
  return std::nullopt;
}

} // namespace assay::text
