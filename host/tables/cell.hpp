// Cells before typing.
#pragma once

#include "tables/value.hpp"

#include <assay/source.h>

#include <cstring>

namespace assay::tables {

// After the SDK's kinds come those of values that have their type already.
constexpr uint32_t first_typed_kind = 8;
static_assert(ASSAY_CELL_JSON < first_typed_kind);
// The bytes of a typed source, which only the column's declared type gives a meaning.
constexpr uint32_t stored_kind = 15;

inline std::string_view text_of(const assay_cell& cell) { return {cell.data, cell.size}; }

// The cell points into `value`.
inline assay_cell typed_cell(const Value& value) {
  const uint32_t kind = first_typed_kind + static_cast<uint32_t>(value.kind);
  switch (value.kind) {
  case Value::Kind::null:
    return {};
  case Value::Kind::integer:
    return {reinterpret_cast<const char*>(&value.integer), sizeof value.integer, kind};
  case Value::Kind::real:
    return {reinterpret_cast<const char*>(&value.real), sizeof value.real, kind};
  default:
    return {value.text.data(), static_cast<uint32_t>(value.text.size()), kind};
  }
}

// Undoes `typed_cell`.
inline Value typed_value(const assay_cell& cell) {
  Value value{.kind = static_cast<Value::Kind>(cell.kind - first_typed_kind)};
  if (value.kind == Value::Kind::integer) {
    std::memcpy(&value.integer, cell.data, sizeof value.integer);
  } else if (value.kind == Value::Kind::real) {
    std::memcpy(&value.real, cell.data, sizeof value.real);
  } else if (value.kind == Value::Kind::decimal) {
    value = Value::decimal(text_of(cell));
  } else {
    value.text = text_of(cell);
  }
  return value;
}

// A typed cell as a file would give it, unless it is bytes. It may point into `spelling`.
assay_cell respelled_cell(const assay_cell& typed, std::string& spelling);

} // namespace assay::tables
