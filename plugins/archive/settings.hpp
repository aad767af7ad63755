// The settings that this library reads. A plugin appends the macros to its manifest.
#pragma once

#include <assay/plugin.hpp>

#define ASSAY_EXPANSION_SETTINGS                                                                   \
  "\n[settings.max_expanded_bytes]\n"                                                              \
  "default = 4294967296\n"                                                                         \
  "description = 'A file that unpacks past both this size and max_ratio is left unchecked.'\n"     \
  "[settings.max_ratio]\n"                                                                         \
  "default = 200\n"                                                                                \
  "description = 'How many times its own size a file may unpack to past max_expanded_bytes.'\n"

#define ASSAY_ARCHIVE_SETTINGS                                                                     \
  ASSAY_EXPANSION_SETTINGS                                                                         \
  "[settings.max_entries]\n"                                                                       \
  "default = 1000000\n"                                                                            \
  "description = 'An archive with more members is left unchecked.'\n"

namespace assay::archive {

// How many bytes the call's input may unpack to.
inline uint64_t expansion_limit(const sdk::Call& call) {
  uint64_t by_ratio = 0;
  if (__builtin_mul_overflow(call.count_setting("max_ratio"), call.bytes().size(), &by_ratio)) {
    return UINT64_MAX;
  }
  return std::max(by_ratio, call.count_setting("max_expanded_bytes"));
}

constexpr std::string_view expansion_help =
    "if you trust the file, raise max_expanded_bytes or max_ratio for this plugin in the policy";

} // namespace assay::archive
