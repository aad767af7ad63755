#include "tables/cell.hpp"

#include "base/text.hpp"

#include <cmath>

namespace assay::tables {

assay_cell respelled_cell(const assay_cell& typed, std::string& spelling) {
  const Value value = typed_value(typed);
  if (!value.is_number()) {
    const bool is_text = value.kind == Value::Kind::text && is_utf8(value.text);
    return {typed.data, typed.size,
            is_text ? ASSAY_CELL_TEXT
                    : first_typed_kind + static_cast<uint32_t>(Value::Kind::blob)};
  }
  spelling = canonical_text(value);
  const uint32_t kind = std::isfinite(value.number()) ? ASSAY_CELL_NUMBER : ASSAY_CELL_TEXT;
  return {spelling.data(), static_cast<uint32_t>(spelling.size()), kind};
}

} // namespace assay::tables
