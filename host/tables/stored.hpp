// Columns whose source declares their type. They are gathered as the bytes that it gave, and only
// their distinct values are ever looked at.
#pragma once

#include "tables/column_info.hpp"
#include "tables/interner.hpp"
#include "tables/typing.hpp"

#include <assay/column_view.hpp>

namespace assay::tables {

// The cell to gather for a value. It points to `value`'s bytes.
inline assay_cell stored_cell(const sdk::DataType& type, std::string_view value) {
  using Kind = sdk::DataType::Kind;
  // Equal values must have equal bytes.
  if (type.kind == Kind::real) {
    static constexpr std::array<float, 2> floats{0, NAN};
    static constexpr std::array<double, 2> doubles{0, NAN};
    if (const double number = sdk::real_number(value); number == 0 || std::isnan(number)) {
      const size_t index = number == 0 ? 0 : 1;
      value = type.width == 4 ? sdk::bytes_of(floats[index]) : sdk::bytes_of(doubles[index]);
    }
  }
  return {value.data(), static_cast<uint32_t>(value.size()),
          type.kind == Kind::text   ? ASSAY_CELL_TEXT
          : type.kind == Kind::json ? ASSAY_CELL_JSON
                                    : stored_kind};
}

// `infinity` or `-infinity` for the last and first date or timestamp, which stand for those in
// PostgreSQL and DuckDB. Else empty.
std::string_view infinity_in(const sdk::DataType& type, std::string_view stored);

// Takes the place of a survey.
class StoredColumn {
public:
  StoredColumn(const sdk::DataType& type, const Interner& cells, const TypingOptions& options);

  const Typing& typing() const { return typing_; }
  bool has_text() const { return typing_.type >= ColumnType::json; }
  // A gathered cell as one that `typing` can read. It may point into `spelling`.
  assay_cell readable(const assay_cell& stored, std::string& spelling) const;
  // A decimal has its declared scale, whatever its values need.
  void describe(ColumnInfo& column) const;

private:
  void type_figures(const Interner& cells);
  void type_timestamps(const Interner& cells);
  assay_cell figure(std::string_view stored, std::string& spelling) const;

  sdk::DataType type_;
  bool as_written_;
  Typing typing_;
  sdk::Unsigned128 widest_ = 0; // of a number's digits
};

} // namespace assay::tables
