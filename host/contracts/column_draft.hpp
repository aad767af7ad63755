// What the cells of one column have in common, as a field of a Table Schema.
#pragma once

#include "contracts/field_type.hpp"

#include <set>
#include <span>

namespace assay::contracts {

// It tries types with the code that checks them, so a draft fits the data that it was made from.
// For one thread at a time.
class ColumnDraft {
public:
  ColumnDraft();

  void add(std::span<const assay_cell> cells);
  // `reading` holds the reading options, which can settle a doubt.
  Json field(const std::string& name, const Json& reading) const;

private:
  void add_value(const assay_cell& cell);
  Json type_descriptor(const Json& reading) const;

  std::vector<size_t> fitting_; // the candidates that every value has fitted
  std::set<std::string, std::less<>> markers_;
  std::set<std::string, std::less<>> few_values_;
  uint64_t values_ = 0;
  bool has_many_values_ = false;
  bool has_gaps_ = false;
  bool has_minus_ = false;
  bool has_text_ = false;
  Meaning meaning_;
};

} // namespace assay::contracts
