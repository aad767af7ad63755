// The bounds that a file states for its values, and those that the values have.
#pragma once

#include "parquet/file.hpp"

namespace assay::parquet {

// Values in the leaf's type. NaN is never a bound.
struct Bounds {
  // Takes in the values of a batch, or another's bounds.
  void widen(const sdk::DataType& type, const sdk::ValueList& values);
  void widen(const sdk::DataType& type, const Bounds& other);

  std::optional<std::string> min{};
  std::optional<std::string> max{};
};

bool is_less(const sdk::DataType& type, std::string_view left, std::string_view right);

// Leaves out what the format tells readers to ignore, such as old bounds on text.
Bounds stated_bounds(const File& file, size_t leaf, const Statistics& statistics);

} // namespace assay::parquet
