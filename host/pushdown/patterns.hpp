// Portable patterns: regular expressions that mean the same to POSIX's advanced engines, to Java's
// and to RE2. They have literals, classes, groups, alternatives and greedy repeats, and are matched
// against a whole text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::pushdown {

// For the same texts as a valid ECMA-262 pattern matches as a whole or, if `is_search`, in any
// part. Nothing if there is no such portable pattern.
std::optional<std::string> portable_pattern(std::string_view source, bool is_search);

// For texts that `values::moment_by_format` reads, no two of them as the same moment: those with
// numbers of full width. Nothing for a format with other directives.
std::optional<std::string> pattern_of_format(std::string_view format);

} // namespace assay::pushdown
