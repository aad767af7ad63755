#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

std::string_view trim(std::string_view text);
std::string ascii_lower(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool contains(const std::vector<std::string>& names, std::string_view name);
std::string to_hex(std::string_view bytes);

bool is_ascii(std::string_view bytes);
bool is_utf8(std::string_view bytes);
inline bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}
// `bytes` with each byte that is not UTF-8 spelled as `\xNN`.
std::string as_utf8(std::string_view bytes);
// As `as_utf8`, with control characters spelled out too, so that it cannot steer a terminal.
std::string printable(std::string_view bytes);
// Unicode normal form C of `as_utf8(bytes)`.
std::string composed(std::string_view bytes);
// As `composed`, with letter case and compatibility forms folded away too.
std::string folded(std::string_view bytes);
// Terminal cells.
size_t display_width(std::string_view text);
// The longest start of `text` within `size` bytes that ends on a whole character.
std::string_view cut_to_bytes(std::string_view text, size_t size);

// "1,234"; "3 files"; "1.2 MB".
std::string with_commas(uint64_t number);
std::string counted(uint64_t number, std::string_view noun);
std::string human_size(uint64_t bytes);

// Up to `limit` of `names` that `wrong` may be a misspelling of, nearest first.
std::vector<std::string> nearest_names(std::string_view wrong,
                                       const std::vector<std::string>& names, size_t limit);
// "; did you mean `x`?", or nothing.
std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names);

} // namespace assay
