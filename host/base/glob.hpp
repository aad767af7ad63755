#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// A path pattern: `*`, `?` and `[a-z]` within a name, `**` for any number of folders. Letter case
// and Unicode composition are ignored, as some file systems ignore them.
class Glob {
public:
  explicit Glob(std::string_view pattern);
  // Also matches with any folders in front, unless the pattern starts with a slash.
  static Glob anywhere(std::string_view pattern);

  bool matches(std::string_view path) const { return matches(parts_.size(), path); }

private:
  bool matches(size_t part_count, std::string_view path) const;

  std::vector<std::string> parts_;
};

} // namespace assay
