#include "masks/cell_masker.hpp"

#include "masks/names.hpp"

namespace assay {

CellMasker::CellMasker(Mask mask, ColumnMask column)
    : mask_(std::move(mask)), column_(std::move(column)), pseudonymizer_(mask_),
      text_(mask_, column_.keys) {}

bool CellMasker::hide(std::string_view cell, std::string& hidden, std::string_view label) {
  if (column_.extent == ColumnMask::Extent::none) {
    return false;
  }
  std::optional<Hiding> hiding;
  if (column_.is_whole()) {
    hiding = Hiding{column_.has_tokens ? column_.kind : detect::Kind::secret};
  } else if (!label.empty() && (hiding = judge_labelled(mask_, label, cell))) {
    ++span_count_;
  }
  if (hiding) {
    hidden.clear();
    pseudonymizer_.append(hiding->kind, cell, hidden);
    return true;
  }
  const MaskedString* masked = text_.hide(cell, column_.name, column_.lookalikes);
  if (masked != nullptr) {
    span_count_ += masked->parts.size();
    hidden = masked->text;
  }
  return masked != nullptr;
}

} // namespace assay
