// URIs (RFC 3986) and JSON Pointers (RFC 6901), as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::schema {

struct UriParts {
  explicit UriParts(std::string_view uri);

  std::optional<std::string_view> scheme;
  std::optional<std::string_view> authority;
  std::string_view path;
  std::optional<std::string_view> query;
  std::optional<std::string_view> fragment;
};

// `reference` as seen from `base`, without its fragment.
std::string resolve_uri(std::string_view base, std::string_view reference);
// Decoded; empty if there is none.
std::string fragment_of(std::string_view uri);
std::string percent_decoded(std::string_view text);

std::string file_uri(std::string_view absolute_path);
// Nothing unless `uri` names a file on this machine.
std::optional<std::string> file_path(std::string_view uri);

// A slash and the escaped key.
std::string pointer_step(std::string_view key);
std::string pointer_key(std::string_view escaped);

} // namespace assay::schema
