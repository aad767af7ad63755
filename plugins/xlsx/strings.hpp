// A workbook's texts: those in its shared table and those written in their cells.
#pragma once

#include "xlsx/relationships.hpp"

#include <assay/grid/cells.hpp>

namespace assay::xlsx {

// Replaces Excel's escapes, such as _x000D_, in `text` from `begin` on.
void unescape(std::string& text, size_t begin);

// Whether a tag inside a string item holds its text. Pronunciation hints (rPh) do not.
class TextRuns {
public:
  // `level` is 1 for the item's children.
  bool starts_text(std::string_view name, size_t level) {
    if (level == 1) {
      in_run_ = name == "r";
    }
    return name == "t" && (level == 1 || (level == 2 && in_run_));
  }

private:
  bool in_run_ = false;
};

// Returns how many there are, or nothing after a finding. With no `table` they are only counted.
std::optional<size_t> read_shared_strings(const Package& package, const Part& part,
                                          grid::SharedStrings* table);

} // namespace assay::xlsx
