#pragma once

#include "base/field.hpp"

namespace assay {

struct PolicyKey {
  // Named by dotted key; `roots[].path` is a key of each table in the list `roots`.
  Field field;
  // A path, or a list of them: `~` expands, and a relative one starts at its policy file.
  bool is_path = false;
};

// The keys that need more said than the type of their value in default.toml: bounds, choices,
// paths, and the keys inside lists of tables.
const std::vector<PolicyKey>& described_keys();

// Whether `key` is `table`, or a key in it.
bool is_within(std::string_view key, std::string_view table);

// A key that takes values like its default.
PolicyKey key_like(std::string name, const Json& fallback);

} // namespace assay
