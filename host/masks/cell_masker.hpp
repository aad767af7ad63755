// Applies a column's entry of the mask plan to its cells.
#pragma once

#include "masks/text_masker.hpp"

namespace assay {

// For one thread.
class CellMasker {
public:
  CellMasker(Mask mask, ColumnMask column);

  // Puts in `hidden` what to deliver for a cell that is not NULL, or returns false if it stays as
  // it is. Give a number as its canonical text, and only if the column is masked whole or has a
  // `label_column`. `label` is the row's cell in that.
  bool hide(std::string_view cell, std::string& hidden, std::string_view label = {});

  // How many spans and JSON values have been replaced.
  uint64_t span_count() const { return span_count_; }
  // The JSON keys whose values were among them; the first thousand.
  std::vector<std::string> masked_keys() const {
    return {text_.masked_keys().begin(), text_.masked_keys().end()};
  }

private:
  const Mask mask_;
  const ColumnMask column_;
  Pseudonymizer pseudonymizer_;
  TextMasker text_;
  uint64_t span_count_ = 0;
};

} // namespace assay
