#pragma once

#include "xml_core/scanner.hpp"

#include <optional>

namespace assay::test {

// The root's tag if the scanner accepts `document` in pieces of this size.
inline std::optional<std::string> scanned(const std::string& document, size_t piece_size) {
  xml::Scanner scanner;
  xml::Handler no_events;
  size_t done = 0;
  for (size_t end = 0; end < document.size();) {
    end = std::min(document.size(), end + piece_size);
    const std::string padded = document.substr(done, end - done) + std::string(xml::padding, '>');
    done += scanner.scan({padded.data(), end - done}, no_events);
  }
  return scanner.accepts(document.substr(done)) ? std::optional(scanner.root_tag()) : std::nullopt;
}

} // namespace assay::test
