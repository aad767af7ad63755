// The entries of a mask plan. They travel between host and worker, and never hold a value.
#pragma once

#include "detect/kind.hpp"

#include <vector>

namespace assay {

// What a sample says of a key, in a document or in the JSON of a column's cells.
struct KeyMask {
  std::string path;      // keys joined by dots; arrays add no step
  bool is_whole = false; // else its strings are only scanned for spans
  std::optional<detect::Kind> kind{};
  double share = 0; // of the sample's values that look like the kind
  std::string reason{};
  detect::Kinds lookalikes{};
};

struct ColumnMask {
  enum class Extent : uint8_t {
    none,  // masks are off, or the owner shows it
    spans, // each text is scanned, and what is found in it replaced
    whole,
  };

  std::string name{}; // as it may be shown: empty if the header's cell is itself a masked value
  Extent extent = Extent::none;
  std::optional<detect::Kind> kind{}; // a column that the owner hides may have none
  double share = 0;
  std::string reason{};
  bool has_tokens = false; // if `whole`: else every value is `***`
  // If `spans`:
  detect::Kinds lookalikes{}; // not looked for, as its values only look like them
  std::vector<KeyMask> keys{};
  std::optional<uint32_t> label_column{}; // which names each row's value, as `key` does for `value`

  bool is_whole() const { return extent == Extent::whole; }
};

constexpr ColumnMask::Extent last_of(ColumnMask::Extent) { return ColumnMask::Extent::whole; }

} // namespace assay
