// What toml++ does not tell about the text: byte offsets, where a value ends, how deep keys go.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assay::toml_format {

// Turns toml++'s lines and columns, which count characters from 1, into byte offsets.
class Offsets {
public:
  explicit Offsets(std::string_view bytes);

  uint64_t at(uint64_t line, uint64_t column) const;

private:
  static constexpr uint64_t stride = 16;

  std::string_view bytes_;
  std::vector<uint64_t> line_starts_; // in characters
  std::vector<uint64_t> marks_;       // the offset of every `stride`th character
};

// The offset past the string whose first quote is at `begin`.
size_t string_end(std::string_view bytes, size_t begin);

// The offset past the number, boolean, date or time that starts at `begin`.
size_t word_end(std::string_view bytes, size_t begin);

struct Nesting {
  size_t too_deep_at = std::string_view::npos;
  uint64_t key_dots = 0;
};

// Finds where dotted keys and brackets first nest deeper than `limit`.
Nesting measure_nesting(std::string_view bytes, size_t limit);

} // namespace assay::toml_format
