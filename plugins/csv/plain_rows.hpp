// The vector fast path. It only accepts: the first row that is not plain is left to the Tokenizer.
#pragma once

#include "csv/tokenizer.hpp"

namespace assay::csv {

// A plain row has the table's width and a line end, and its quotes stand right at the edges of
// cells or are doubled inside them.
struct PlainRun {
  size_t rows = 0;
  size_t next = 0; // where the row after them starts
  // Set only along with `cell_ends`. False means that no cell of these rows has any.
  bool has_padding = false;
  bool has_escapes = false;
};

struct PlainScan {
  std::string_view bytes; // with the input's padding behind it
  Dialect dialect;
  size_t width;
  size_t begin; // of a record
  size_t limit; // each row's line end starts before this
  // Null, or room for `limit - begin + separator_slack` entries. Gets the end of each cell, counted
  // from `begin`.
  uint32_t* cell_ends = nullptr;
  bool single_lines = false; // a row with a line end between quotes is not plain
};

constexpr size_t separator_slack = 64;
// How much to scan at a time, so that whatever reads the rows next finds them in the cache.
constexpr size_t plain_stretch_size = size_t{32} << 10U;

using PlainScanner = PlainRun (*)(const PlainScan&);

// The widest scanner that this processor has. Below 128 bits, one that accepts nothing.
PlainScanner choose_plain_scanner(uint64_t max_vector_bits);

} // namespace assay::csv
