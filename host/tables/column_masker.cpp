#include "tables/column_masker.hpp"

#include "tables/cell.hpp"

#include <algorithm>

namespace assay::tables {
namespace {

// Figures alone are no span, unless there are as many as a card has.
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

} // namespace

ColumnMasker::ColumnMasker(const Mask& mask, const ColumnMask& column, bool is_hidden_already)
    : column_(column), is_hidden_already_(is_hidden_already), masker_(mask, column) {}

void ColumnMasker::look_at(const assay_cell& cell) {
  if (!has_found_) {
    has_found_ = may_hold_spans(cell) && hides_part_of(text_of(cell));
    clean_cells_ += has_found_ ? 0 : 1;
  }
}

void ColumnMasker::hide(const assay_cell& cell, uint64_t rows, Value& value) {
  if (clean_cells_ > 0) {
    --clean_cells_;
  } else if (value.is_null() || is_hidden_already_) {
    return;
  } else if (column_.has_tokens) {
    const std::string number = value.is_number() ? canonical_text(value) : "";
    masker_.hide(value.is_number() ? without_trailing_zeros(number) : value.text, hidden_);
    value = Value::of(hidden_);
  } else if (has_found_ && value.kind == Value::Kind::text) {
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
