#include "base/text.hpp"

#include <assay/values/ascii.hpp>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace assay {
namespace {

constexpr int32_t bad_byte = -1;

// How many bytes at the start are ASCII.
size_t ascii_prefix(std::string_view bytes) {
  size_t size = 0;
  for (uint64_t word = 0; bytes.size() - size >= sizeof word; size += sizeof word) {
    std::memcpy(&word, bytes.data() + size, sizeof word);
    if ((word & 0x8080808080808080U) != 0) {
      break;
    }
  }
  while (size < bytes.size() && static_cast<unsigned char>(bytes[size]) < 0x80) {
    ++size;
  }
  return size;
}

// Calls visit(code point or bad_byte, its bytes) for each character.
template <typename Visit> void for_each_character(std::string_view bytes, Visit&& visit) {
  while (!bytes.empty()) {
    int32_t point = static_cast<unsigned char>(bytes.front());
    utf8proc_ssize_t size = 1;
    if (point >= 0x80) {
      size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(bytes.data()),
                              static_cast<utf8proc_ssize_t>(bytes.size()), &point);
    }
    const size_t taken = size < 0 ? 1 : static_cast<size_t>(size);
    visit(size < 0 ? bad_byte : point, bytes.substr(0, taken));
    bytes.remove_prefix(taken);
  }
}

template <typename Test> std::string spelled(std::string_view bytes, Test needs_spelling) {
  std::string text;
  const char* copied = bytes.begin();
  for_each_character(bytes, [&](int32_t point, std::string_view character) {
    if (needs_spelling(point)) {
      text.append(copied, character.begin());
      copied = character.end();
      for (const char byte : character) {
        text += fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
      }
    }
  });
  text.append(copied, bytes.end());
  return text;
}

bool steers_terminal(int32_t point) {
  const bool reorders =
      (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return point < 0x20 || (point >= 0x7F && point < 0xA0) || reorders;
}

std::string normalised(std::string_view bytes, uint8_t* (*normalise)(const uint8_t*)) {
  auto* normal = normalise(reinterpret_cast<const uint8_t*>(as_utf8(bytes).c_str()));
  if (normal == nullptr) {
    throw std::bad_alloc();
  }
  std::string text(reinterpret_cast<const char*>(normal));
  std::free(normal);
  return text;
}

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t index = 1; index < row.size(); ++index) {
      const size_t replaced = diagonal + (letter == right[index - 1] ? 0 : 1);
      diagonal = row[index];
      row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
    }
  }
  return row.back();
}

} // namespace

std::string_view trim(std::string_view text) { return values::trim(text); }

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    joined.append(&part == parts.data() ? "" : separator).append(part);
  }
  return joined;
}

bool contains(const std::vector<std::string>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex(bytes.size() * 2, '0');
  for (size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    hex[2 * index] = digits[byte >> 4U];
    hex[2 * index + 1] = digits[byte & 15U];
  }
  return hex;
}

bool is_ascii(std::string_view bytes) { return ascii_prefix(bytes) == bytes.size(); }

bool is_utf8(std::string_view bytes) {
  constexpr size_t stretch = 32;
  bool valid = true;
  for (bytes.remove_prefix(ascii_prefix(bytes)); valid && !bytes.empty();
       bytes.remove_prefix(ascii_prefix(bytes))) {
    const std::string_view mixed = cut_to_bytes(bytes, stretch);
    valid = !mixed.empty();
    for_each_character(mixed, [&](int32_t point, std::string_view) { valid &= point != bad_byte; });
    bytes.remove_prefix(mixed.size());
  }
  return valid;
}

std::string as_utf8(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes)
                        : spelled(bytes, [](int32_t point) { return point == bad_byte; });
}

std::string printable(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return std::string(bytes);
  }
  return spelled(bytes, [](int32_t point) { return steers_terminal(point); });
}

std::string composed(std::string_view bytes) {
  return is_ascii(bytes) ? std::string(bytes) : normalised(bytes, utf8proc_NFC);
}
std::string folded(std::string_view bytes) { return normalised(bytes, utf8proc_NFKC_Casefold); }

size_t display_width(std::string_view text) {
  size_t width = ascii_prefix(text);
  for_each_character(text.substr(width), [&](int32_t point, std::string_view) {
    width += point < 0x80 ? 1 : static_cast<size_t>(utf8proc_charwidth(point));
  });
  return width;
}

std::string_view cut_to_bytes(std::string_view text, size_t size) {
  while (size > 0 && size < text.size() && is_continuation(text[size])) {
    --size;
  }
  return text.substr(0, size);
}

std::string with_commas(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string human_size(uint64_t bytes) {
  constexpr std::array units{"B", "KB", "MB", "GB", "TB"};
  if (bytes < 1000) {
    return std::to_string(bytes) + " B";
  }
  size_t unit = 1;
  for (; bytes >= 999'950 && unit + 1 < units.size(); ++unit) {
    bytes /= 1000;
  }
  const uint64_t tenths = (bytes + 50) / 100;
  return fmt::format("{}.{} {}", tenths / 10, tenths % 10, units.at(unit));
}

std::vector<std::string> nearest_names(std::string_view wrong,
                                       const std::vector<std::string>& names, size_t limit) {
  const std::string wanted = ascii_lower(wrong.substr(0, 200));
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& name : names) {
    const std::string candidate = ascii_lower(name.substr(0, 200));
    const size_t distance = edit_distance(wanted, candidate);
    const bool overlaps = std::min(wanted.size(), candidate.size()) >= 3 &&
                          (candidate.find(wanted) != std::string::npos ||
                           wanted.find(candidate) != std::string::npos);
    if (overlaps || distance <= std::max<size_t>(2, wanted.size() / 3)) {
      ranked.emplace_back(distance, name);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> nearest;
  for (size_t index = 0; index < std::min(limit, ranked.size()); ++index) {
    nearest.push_back(ranked[index].second);
  }
  return nearest;
}

std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names) {
  const auto nearest = nearest_names(wrong, names, 1);
  return nearest.empty() ? "" : fmt::format("; did you mean `{}`?", nearest.front());
}

} // namespace assay
