// A cell as the host gets it.
#pragma once

#include "xlsx/notes.hpp"
#include "xlsx/numbers.hpp"

#include <assay/source.h>

namespace assay::xlsx {

struct Value {
  uint32_t kind = ASSAY_CELL_NULL;
  std::string_view text{}; // the cell's own, or in the Spelling
  std::optional<Note> note{};
};

Value value_of(const Cell& cell, Epoch epoch, Spelling& spelling);

} // namespace assay::xlsx
