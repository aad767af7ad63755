#include "tables/column_masker.hpp"

#include "os/parallel.hpp"
#include "tables/cell.hpp"
#include "tables/workspace.hpp"

#include <algorithm>
#include <atomic>

namespace assay::tables {

bool may_hold_spans(const assay_cell& cell) {
  constexpr size_t fewest_digits = 12;
  const std::string_view text = text_of(cell);
  if (cell.kind == ASSAY_CELL_BOOLEAN || cell.kind == ASSAY_CELL_DATETIME ||
      (cell.kind >= first_typed_kind && typed_value(cell).kind != Value::Kind::text)) {
    return false;
  }
  size_t points = 0;
  return std::ranges::any_of(text.substr(text.starts_with('-') ? 1 : 0),
                             [&](char byte) {
                               return (byte < '0' || byte > '9') && (byte != '.' || ++points > 1);
                             }) ||
         (points == 0 && text.size() >= fewest_digits);
}

ColumnMasker::ColumnMasker(const Mask& mask, const ColumnMask& column, bool is_hidden_already)
    : mask_(mask), column_(column), is_hidden_already_(is_hidden_already), masker_(mask, column) {}

void ColumnMasker::look_at(size_t count,
                           const std::function<assay_cell(size_t, std::string&)>& cell_at) {
  // Other columns have threads of their own meanwhile.
  constexpr uint32_t most_lanes = 4;
  std::vector<std::optional<CellMasker>> maskers(std::min(lanes_for(count), most_lanes));
  std::atomic<bool> has_found = false;
  clean_counts_.resize((count + group_size - 1) / group_size);
  const auto look_at_group = [&](uint64_t group, uint32_t lane) {
    CellMasker& masker = maskers[lane] ? *maskers[lane] : maskers[lane].emplace(mask_, column_);
    std::string spelling;
    std::string hidden;
    const size_t first = group * group_size;
    size_t index = first;
    for (; index < std::min(count, first + group_size); ++index) {
      const assay_cell cell = cell_at(index, spelling);
      if (may_hold_spans(cell) && masker.hide(text_of(cell), hidden)) {
        has_found = true;
        break;
      }
    }
    clean_counts_[group] = index - first;
  };
  parallel_for(clean_counts_.size(), look_at_group, maskers.size());
  has_found_ = has_found;
}

void ColumnMasker::hide(const assay_cell& cell, uint64_t rows, Value& value) {
  const size_t index = next_index_++;
  if (value.is_null() || is_hidden_already_) {
    return;
  }
  if (column_.has_tokens) {
    const std::string number = value.is_number() ? canonical_text(value) : "";
    masker_.hide(value.is_number() ? without_trailing_zeros(number) : value.text, hidden_);
    value = Value::of(hidden_);
  } else if (has_found_ && value.kind == Value::Kind::text &&
             index % group_size >= clean_counts_[index / group_size]) {
    const uint64_t before = masker_.span_count();
    if (may_hold_spans(cell) && masker_.hide(value.text, hidden_)) {
      value = Value::of(hidden_);
      span_count_ += (masker_.span_count() - before) * rows;
    }
  }
}

void ColumnMasker::describe(ColumnInfo& info) const {
  info.mask = column_;
  info.span_count = span_count_;
  info.masked_keys = masker_.masked_keys();
  info.has_masked_keys = !info.masked_keys.empty();
}

} // namespace assay::tables
