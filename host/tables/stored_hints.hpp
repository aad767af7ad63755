// Hints in the form that a typed source takes.
#pragma once

#include "tables/outline.hpp"

#include <assay/data_type.hpp>
#include <assay/typed_source.h>

#include <deque>

namespace assay::tables {

class StoredHints {
public:
  // A hint may be loosened, and is dropped if its value does not suit the type.
  void add(const Hint& hint, const sdk::DataType& type);
  const std::vector<assay_hint>& all() const { return hints_; }

private:
  void add(uint32_t column, uint32_t comparison, std::string value);

  std::deque<std::string> values_;
  std::vector<assay_hint> hints_;
};

} // namespace assay::tables
