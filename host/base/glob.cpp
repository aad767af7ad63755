#include "base/glob.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace assay {
namespace {

constexpr std::string_view any_folders = "**";

std::string comparable(std::string_view name) {
  return is_ascii(name) ? ascii_lower(name) : folded(name);
}

// A scan tests every name against every secret, and nearly all differ at one end or the other.
bool differs_at_an_end(std::string_view part, std::string_view name) {
  const auto differs = [](char wanted, char found) {
    const bool is_plain = wanted == '.' || (wanted >= 'a' && wanted <= 'z');
    return is_plain && (found & 0x80) == 0 && (found | 0x20) != wanted;
  };
  return name.empty() || differs(part.front(), name.front()) || differs(part.back(), name.back());
}

} // namespace

Glob::Glob(std::string_view pattern) {
  for (const std::string& part : split(pattern, '/')) {
    if (!part.empty() && part != ".") {
      parts_.push_back(comparable(part));
    }
  }
}

Glob Glob::anywhere(std::string_view pattern) {
  return Glob(pattern.starts_with('/') ? pattern : join_path(any_folders, pattern));
}

// From the end, where most paths fail at once.
bool Glob::matches(size_t part_count, std::string_view path) const {
  if (part_count == 0) {
    return path.empty();
  }
  const std::string& part = parts_[part_count - 1];
  const std::string_view name = file_name(path);
  const std::string_view folder = path.substr(0, std::max(path.size() - name.size(), 1UL) - 1);
  if (part == any_folders) {
    return matches(part_count - 1, path) || (!path.empty() && matches(part_count, folder));
  }
  return !differs_at_an_end(part, name) &&
         fnmatch(part.c_str(), comparable(name).c_str(), 0) == 0 && matches(part_count - 1, folder);
}

} // namespace assay
