// A column of single values, and what its stored bytes mean.
#pragma once

#include "parquet/metadata.hpp"

#include <assay/column_data.hpp>

namespace assay::parquet {

struct Leaf {
  enum class Conversion : uint8_t { none, int96, decimal, wide_decimal, uuid, float16, interval };

  // Takes its type from an element that has no children.
  explicit Leaf(const SchemaElement& element);

  // Appends stored values to `out` as values of `type`. False if one had to be rounded.
  bool convert(const sdk::ValueList& stored, sdk::ValueList& out) const;
  // Throws Corruption unless the values from `first` on are what their type promises: UTF-8, or
  // JSON.
  void check_text(const sdk::ValueList& values, size_t first) const;

  Physical physical;
  size_t stored_width = 0; // 0 if it varies; a boolean counts as 1
  sdk::DataType type;
  Conversion conversion = Conversion::none;
  int32_t wide_scale = 0;
  bool is_ordered = true; // whether the format says how its statistics compare

  std::string path; // with dots
  uint8_t max_definition = 0;
  uint8_t max_repetition = 0;

private:
  void read_annotation(const LogicalType& logical);
  void read_decimal(const DecimalType& decimal);
  void read_time(sdk::DataType::Kind kind, const TimeType& time);
};

} // namespace assay::parquet
