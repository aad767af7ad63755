// Records as the grid's rules want to see them.
#pragma once

#include "csv/tokenizer.hpp"

#include <assay/grid/layout.hpp>
#include <assay/text_store.hpp>

namespace assay::csv {

class RowMaker {
public:
  RowMaker(std::string_view bytes, Dialect dialect) : tokenizer(bytes, dialect) {}

  // Its text lasts until `forget`.
  grid::Row row_of(const Record& record);
  void forget() { unescaped_.clear(); }

  Tokenizer tokenizer;
  bool has_met_escapes = false;

private:
  std::string scratch_;
  sdk::TextStore unescaped_;
};

// Drops the cells outside the range. False if the rest are empty.
bool keep_to_range(const grid::Options& options, grid::Row& row);

// Exporters write ="007" so that Excel keeps the zeros. The value is what stands in the quotes.
inline std::string_view without_formula(std::string_view text) {
  const bool is_wrapped = text.starts_with("=\"") && text.find('"', 2) == text.size() - 1;
  return is_wrapped ? text.substr(2, text.size() - 3) : text;
}

} // namespace assay::csv
