// A cell as the host gets it.
#pragma once

#include <assay/grid/number_format.hpp>
#include <assay/source.h>

namespace assay::grid {

using Spelling = std::array<char, 32>;

struct Value {
  uint32_t kind = ASSAY_CELL_NULL;
  std::string_view text{}; // the cell's own, or in the Spelling
  std::optional<Note> note{};
};

Value value_of(const Cell& cell, Epoch epoch, Spelling& spelling);

} // namespace assay::grid
