// A loaded table: typed columns in memory that the host owns, and a worker's view of them.
#pragma once

#include "os/memory.hpp"
#include "tables/column_info.hpp"
#include "workers/codec.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <span>

namespace assay::tables {

// The file that holds one load's columns.
struct Block {
  SharedDescriptor file;
  uint64_t size = 0;
  bool is_spilled = false;
};

// It can be part of a job's request. It holds its memory even once the cache has let go of it.
struct LoadedTable {
  struct Spot {
    uint32_t block = 0;
    uint64_t at = 0;
  };

  std::string name;
  uint64_t rows = 0;
  bool truncated = false;            // by `row_limit`
  uint32_t width = 0;                // the number of its columns, asked for or not
  std::vector<ColumnInfo> columns{}; // those asked for, in the file's order
  Receipt receipt{};                 // with the warnings of those columns only
  std::optional<Spot> places{};
  std::vector<Block> blocks{};
};

// The bytes that each row's code takes.
constexpr size_t code_width(uint64_t entry_count) {
  return entry_count <= 1U << 8U ? 1 : entry_count <= 1U << 16U ? 2 : 4;
}

// In a plain column, the least number of the type stands for NULL.
template <typename Number> constexpr Number null_number = std::numeric_limits<Number>::min();

// The bytes that each number of this range takes.
constexpr size_t integer_width(int64_t least, int64_t greatest) {
  const int64_t most = std::max(greatest, -least);
  return most <= INT8_MAX ? 1 : most <= INT16_MAX ? 2 : most <= INT32_MAX ? 4 : 8;
}

// Calls `use` with a zero of the signed type that has this many bytes.
template <typename Use> void with_integer_type(size_t width, Use&& use) {
  width == 1   ? use(int8_t{})
  : width == 2 ? use(int16_t{})
  : width == 4 ? use(int32_t{})
               : use(int64_t{});
}

// A list of distinct values, the entries, and for each row the code of its entry. Two rows have the
// same code exactly if they have the same value. Code 0 is NULL, whether or not a row has it; the
// others are numbered as they first appear.
//
// A masked column has the type text. In `token` mode its entries are tokens. In `refuse` mode every
// row has code 1, `***`, and only its two counts are true.
//
// Where the layout is plain, two codes may have the same value, or the column `has_numbers` and no
// codes.
class Column {
public:
  Column(ColumnInfo info, uint64_t rows, const char* block);

  const ColumnInfo& info() const { return info_; }
  const std::string& name() const { return info_.name; }
  ColumnType type() const { return info_.type; }
  bool is_masked() const { return info_.masked; }
  uint64_t rows() const { return rows_; }
  uint64_t null_count() const { return info_.null_count; }
  uint64_t distinct_count() const { return info_.distinct_count; }
  bool holds(Value::Kind kind) const { return info_.holds(kind); }

  uint32_t entry_count() const { return info_.layout.entry_count; } // with NULL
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
      const std::string_view text(text_ + word + sizeof size, size);
      return kinds_[code] == Value::Kind::decimal ? Value::decimal(text)
                                                  : Value{.kind = kinds_[code], .text = text};
    }
  }

  // Calls `use` with a span of every row's code: of uint8_t, uint16_t or uint32_t.
  template <typename Use> decltype(auto) with_codes(Use&& use) const {
    if (code_width(entry_count()) == 1) {
      return use(std::span(static_cast<const uint8_t*>(codes_), rows_));
    }
    if (code_width(entry_count()) == 2) {
      return use(std::span(static_cast<const uint16_t*>(codes_), rows_));
    }
    return use(std::span(static_cast<const uint32_t*>(codes_), rows_));
  }
  uint32_t code(uint64_t row) const {
    return with_codes([row](auto codes) -> uint32_t { return codes[row]; });
  }
  Value at(uint64_t row) const { return entry(code(row)); }

  bool has_numbers() const { return info_.layout.number_width > 0; }
  // Calls `use` with a span of every row's number: what `native` gives, or else a double's bits.
  template <typename Use> void with_numbers(Use&& use) const {
    with_integer_type(info_.layout.number_width, [&]<typename Number>(Number) {
      use(std::span(static_cast<const Number*>(codes_), rows_));
    });
  }

private:
  ColumnInfo info_;
  uint64_t rows_;
  const void* codes_;
  const Value::Kind* kinds_;
  const uint64_t* words_; // a number's bits, or where in `text_` a size and its bytes lie
  const char* text_;
};

// A table has fewer rows than this, so a uint32_t can number them.
constexpr uint64_t max_rows = UINT32_MAX - 1;

class Table {
public:
  // The table may then go.
  explicit Table(const LoadedTable& table);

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
  std::vector<Column> columns_;
  std::span<const uint64_t> places_;
};

} // namespace assay::tables
