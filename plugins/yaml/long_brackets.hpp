// Finds long lists and mappings in brackets that stand where a key could. It only guesses, as what
// looks like a bracket may be text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assay::yaml {

struct LongBracket {
  enum class Place : uint8_t {
    root,    // of its document. This one is no guess
    block,   // after indentation or a dash, and all on that line
    in_list, // an item of a list in brackets
  };

  Place place;
  size_t offset;
  size_t document_marker = std::string_view::npos; // of a root, if it has one
};

// By rising offset.
std::vector<LongBracket> find_long_brackets(std::string_view text);

} // namespace assay::yaml
