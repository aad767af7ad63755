// From what a caller names to sources, each with its own options. Host side.
#pragma once

#include "sources/source.hpp"

#include <functional>

namespace assay {

class Control;
class Host;

struct SourceOptions {
  // Of a source or a sheet; `*` for every source that takes them. Empty for the only source.
  std::string target{};
  ReadingOptions reading{};
  std::string table{};

  // `given` has reading options and `table`, by name. Throws Error for any other or unfit member.
  static SourceOptions checked(std::string target, const Json& given);
};

struct SourceRequest {
  std::string path;   // as typed, or a source's name
  std::string name{}; // if the caller gives it one
  SourceOptions options{};
};

using SourceFinder = std::function<Source(const std::string& path, const ReadingOptions& reading)>;

// Throws Error for an option that names no source among several, or does nothing for its source.
std::vector<Source> open_sources(Host& host, Control& control, std::vector<SourceRequest> requests,
                                 const std::vector<SourceOptions>& options,
                                 const SourceFinder& find);

} // namespace assay
