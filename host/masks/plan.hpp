// The one decision on what is masked in a table. Every enforcer reads it.
#pragma once

#include "masks/column_mask.hpp"
#include "policy/mask.hpp"

namespace assay {

// A sample needs no more of a value.
constexpr size_t longest_sampled = 4096;
// A column that is seldom filled gets its sample from this many.
constexpr uint64_t most_sampled_rows = 5000;
constexpr std::string_view named_by_owner = "the policy names it";
constexpr std::string_view named_by_default = "its name is in mask.default_fields";

// Unless the cell is empty, or the sample is full.
void add_to_sample(detect::ColumnSample& sample, std::string_view cell);

// One entry for each column. `mask` is the file's own, and `table` the table's name.
std::vector<ColumnMask> plan_table(const Mask& mask, std::span<const detect::ColumnSample> columns,
                                   std::string_view table);

// For a column that several tables share: masks all that either entry masks.
void combine(ColumnMask& column, const ColumnMask& other);

// Masks a column of values whole if this row's label makes its value personal. The result does not
// depend on the order of the rows.
void hide_if_labelled(const Mask& mask, std::string_view label, std::string_view value,
                      ColumnMask& column);

} // namespace assay
