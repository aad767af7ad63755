// The worker's view of a loaded table: typed columns in memory that the host owns.
#pragma once

#include "base/json.hpp"
#include "os/memory.hpp"
#include "tables/value.hpp"

#include <bit>
#include <cstring>
#include <span>

namespace assay::tables {

// The bytes that each row's code takes.
constexpr size_t code_width(uint64_t entry_count) {
  return entry_count <= 1U << 8U ? 1 : entry_count <= 1U << 16U ? 2 : 4;
}

// A list of distinct values, the entries, and for each row the code of its entry. Two rows have the
// same code exactly if they have the same value. Code 0 is NULL, whether or not a row has it; the
// others are numbered as they first appear.
//
// A masked column has the type text. In `token` mode its entries are tokens. In `refuse` mode every
// row has code 1, `***`, and only its two counts are true.
class Column {
public:
  // `layout` says where in `block` the column lies.
  Column(const Json& layout, const char* block);

  const std::string& name() const { return name_; }
  ColumnType type() const { return type_; }
  bool is_masked() const { return masked_; }
  uint64_t rows() const { return rows_; }
  uint64_t null_count() const { return null_count_; }
  uint64_t distinct_count() const { return distinct_count_; } // without NULL
  // Whether some entry is of this kind.
  bool holds(Value::Kind kind) const { return (kinds_held_ >> static_cast<int>(kind) & 1U) != 0; }

  uint32_t entry_count() const { return entry_count_; } // with NULL
  Value entry(uint32_t code) const {
    const uint64_t word = words_[code];
    switch (kinds_[code]) {
    case Value::Kind::null:
      return {};
    case Value::Kind::integer:
      return Value::of(static_cast<int64_t>(word));
    case Value::Kind::real:
      return Value::of(std::bit_cast<double>(word));
    default:
      uint32_t size = 0;
      std::memcpy(&size, text_ + word, sizeof size);
      return {.kind = kinds_[code], .text = {text_ + word + sizeof size, size}};
    }
  }

  // Calls `use` with a span of every row's code: of uint8_t, uint16_t or uint32_t.
  template <typename Use> decltype(auto) with_codes(Use&& use) const {
    if (code_width(entry_count_) == 1) {
      return use(std::span(static_cast<const uint8_t*>(codes_), rows_));
    }
    if (code_width(entry_count_) == 2) {
      return use(std::span(static_cast<const uint16_t*>(codes_), rows_));
    }
    return use(std::span(static_cast<const uint32_t*>(codes_), rows_));
  }
  uint32_t code(uint64_t row) const {
    return with_codes([row](auto codes) -> uint32_t { return codes[row]; });
  }
  Value at(uint64_t row) const { return entry(code(row)); }

  // `at` waits for memory once at each depth. Rows that are asked for in this order wait together.
  enum class Depth : uint8_t { code, entry, text };
  void fetch_ahead(std::span<const uint32_t> rows, Depth depth) const;

private:
  std::string name_;
  ColumnType type_;
  bool masked_;
  uint64_t rows_;
  uint64_t null_count_;
  uint64_t distinct_count_;
  uint32_t kinds_held_;
  uint32_t entry_count_;
  const void* codes_;
  const Value::Kind* kinds_;
  const uint64_t* words_; // a number's bits, or where in `text_` a size and its bytes lie
  const char* text_;
};

// A table has fewer rows than this, so a uint32_t can number them.
constexpr uint64_t max_rows = UINT32_MAX - 1;

class Table {
public:
  // Takes what LoadedTable::attach returned, and the files of that message, which may then close.
  Table(const Json& attached, const std::vector<os::Descriptor>& files);

  uint64_t rows() const { return rows_; }
  // The column at this index in the file, or null if it was not asked for.
  const Column* column(uint32_t index) const;
  // Those asked for, in the file's order.
  const std::vector<Column>& columns() const { return columns_; }
  // For each row, its line in a text file or its row in a sheet, from 1. Empty unless asked for.
  std::span<const uint64_t> places() const { return places_; }

private:
  uint64_t rows_;
  std::vector<os::Mapping> blocks_;
  std::vector<uint32_t> indexes_;
  std::vector<Column> columns_;
  std::span<const uint64_t> places_;
};

} // namespace assay::tables
