#include "sql/duckdb/column_readers.hpp"

#include "tables/native.hpp"

#include <assay/spelling.hpp>

#include <algorithm>
#include <numeric>

namespace assay::sql::duckdb {
namespace {

using tables::Column;
using tables::Value;

// Entries are converted once if they are few, or if rows repeat them; else as each row is read.
bool is_converted_ahead(const Column& column, size_t item_size) {
  constexpr uint64_t few_entries = 1U << 16U;
  constexpr uint64_t least_rows_for_an_entry = 3;
  constexpr uint64_t most_bytes = 8U << 20U;
  const uint64_t entries = column.entry_count();
  return entries <= few_entries ||
         (entries * least_rows_for_an_entry <= column.rows() && entries * item_size <= most_bytes);
}

class Validity {
public:
  explicit Validity(duckdb_vector vector) : vector_(vector) {}

  void set_null(size_t row) {
    if (bits_ == nullptr) {
      DUCKDB(vector_ensure_validity_writable)(vector_);
      bits_ = DUCKDB(vector_get_validity)(vector_);
    }
    bits_[row / 64] &= ~(uint64_t{1} << (row % 64));
  }

private:
  duckdb_vector vector_;
  uint64_t* bits_ = nullptr;
};

// `item_of(code, item)` sets the item, and returns false for NULL.
template <typename Item, typename ItemOf>
ColumnReader reader_by_code(const Column& column, ItemOf item_of) {
  return
      [&column, item_of = std::move(item_of)](uint64_t first, size_t count, duckdb_vector vector) {
        auto* items = static_cast<Item*>(DUCKDB(vector_get_data)(vector));
        Validity validity(vector);
        column.with_codes([&](auto codes) {
#pragma GCC unroll 4
          for (size_t row = 0; const uint32_t code : codes.subspan(first, count)) {
            if (!item_of(code, items[row])) {
              validity.set_null(row);
            }
            ++row;
          }
        });
      };
}

// `convert(value, item)` is as `item_of`.
template <typename Item, typename Convert>
ColumnReader reader_by_value(const Column& column, Convert convert) {
  if (!is_converted_ahead(column, sizeof(Item))) {
    return reader_by_code<Item>(column, [&column, convert](uint32_t code, Item& item) {
      return convert(column.entry(code), item);
    });
  }
  std::vector<Item> items(column.entry_count());
  std::vector<uint8_t> is_valid(column.entry_count());
  for (uint32_t code = 0; code < column.entry_count(); ++code) {
    is_valid[code] = convert(column.entry(code), items[code]);
  }
  if (column.null_count() == 0 && std::count(is_valid.begin() + 1, is_valid.end(), 0) == 0) {
    return reader_by_code<Item>(column, [items = std::move(items)](uint32_t code, Item& item) {
      item = items[code];
      return true;
    });
  }
  return reader_by_code<Item>(column, [items = std::move(items),
                                       is_valid = std::move(is_valid)](uint32_t code, Item& item) {
    item = items[code];
    return is_valid[code] != 0;
  });
}

// `convert(number)` gives the item.
template <typename Item, typename Convert>
ColumnReader reader_by_number(const Column& column, Convert convert) {
  return [&column, convert](uint64_t first, size_t count, duckdb_vector vector) {
    auto* items = static_cast<Item*>(DUCKDB(vector_get_data)(vector));
    column.with_numbers([&]<typename Number>(std::span<const Number> all) {
      const std::span<const Number> numbers = all.subspan(first, count);
      constexpr Number null = tables::null_number<Number>;
      if (column.null_count() == 0) {
        std::ranges::transform(numbers, items, convert);
        return;
      }
      std::ranges::transform(numbers, items,
                             [&](Number number) { return convert(number == null ? 0 : number); });
      DUCKDB(vector_ensure_validity_writable)(vector);
      uint64_t* bits = DUCKDB(vector_get_validity)(vector);
      for (size_t row = 0; row < count; ++row) {
        bits[row / 64] &= ~(static_cast<uint64_t>(numbers[row] == null) << (row % 64));
      }
    });
  };
}

// Long text is not copied: the table's memory outlasts the statement.
bool convert_text(const Value& value, duckdb_string_t& item) {
  item = {};
  item.value.inlined.length = static_cast<uint32_t>(value.text.size());
  if (value.text.size() <= sizeof item.value.inlined.inlined) {
    value.text.copy(item.value.inlined.inlined, value.text.size());
  } else {
    value.text.copy(item.value.pointer.prefix, sizeof item.value.pointer.prefix);
    item.value.pointer.ptr = const_cast<char*>(value.text.data());
  }
  return !value.is_null();
}

template <typename Item> Item item_of(__int128 number) {
  if constexpr (std::is_same_v<Item, duckdb_hugeint>) {
    return {static_cast<uint64_t>(number), static_cast<int64_t>(number >> 64U)};
  } else if constexpr (std::is_same_v<Item, duckdb_interval>) {
    return {0, 0, static_cast<int64_t>(number)};
  } else {
    return static_cast<Item>(number);
  }
}

// See `tables::infinity_in`.
std::optional<__int128> native_or_infinite(const Value& value, const tables::ColumnInfo& column) {
  const std::optional<__int128> native = tables::native(value, column);
  if (native || value.kind != Value::Kind::text || !value.text.ends_with("infinity")) {
    return native;
  }
  const __int128 last = column.type == tables::ColumnType::date ? INT32_MAX : INT64_MAX;
  return value.text.starts_with('-') ? -last : last;
}

template <typename Item> ColumnReader native_reader(const Column& column, int extra_scale = 0) {
  const __int128 factor = sdk::power_of_ten(extra_scale);
  if (column.has_numbers() && factor == 1) {
    return reader_by_number<Item>(column, [](int64_t number) { return item_of<Item>(number); });
  }
  if (column.has_numbers()) {
    return reader_by_number<Item>(
        column, [factor](int64_t number) { return item_of<Item>(number * factor); });
  }
  return reader_by_value<Item>(column,
                               [&info = column.info(), factor](const Value& value, Item& item) {
                                 const auto native = native_or_infinite(value, info);
                                 item = item_of<Item>(native.value_or(0) * factor);
                                 return native.has_value();
                               });
}

ColumnReader double_reader(const Column& column) {
  if (!column.has_numbers()) {
    return reader_by_value<double>(column, [](const Value& value, double& item) {
      item = value.number();
      return value.is_number();
    });
  }
  if (column.info().precision == 0) {
    return reader_by_number<double>(column,
                                    [](int64_t bits) { return std::bit_cast<double>(bits); });
  }
  return reader_by_number<double>(
      column, [power = tables::powers_of_ten.at(column.info().scale)](int64_t digits) {
        return static_cast<double>(digits) / power;
      });
}

ColumnReader decimal_reader(const Column& column, const SqlType& type) {
  const int extra_scale = type.scale - static_cast<int>(column.info().scale);
  switch (DUCKDB(decimal_internal_type)(type.make().get())) {
  case DUCKDB_TYPE_SMALLINT:
    return native_reader<int16_t>(column, extra_scale);
  case DUCKDB_TYPE_INTEGER:
    return native_reader<int32_t>(column, extra_scale);
  case DUCKDB_TYPE_BIGINT:
    return native_reader<int64_t>(column, extra_scale);
  default:
    return native_reader<duckdb_hugeint>(column, extra_scale);
  }
}

void number_rows(uint64_t first, size_t count, duckdb_vector vector) {
  auto* numbers = static_cast<int64_t*>(DUCKDB(vector_get_data)(vector));
  std::iota(numbers, numbers + count, static_cast<int64_t>(first) + 1);
}

// To count rows, DuckDB asks for a table's first column and does not look at it.
void leave_null(uint64_t, size_t count, duckdb_vector vector) {
  DUCKDB(vector_ensure_validity_writable)(vector);
  std::fill_n(DUCKDB(vector_get_validity)(vector), (count + 63) / 64, 0);
}

} // namespace

ColumnReader reader_of(const ScopeColumn& column) {
  if (column.data == nullptr) {
    return column.has_alias(unloaded_alias) ? leave_null : number_rows;
  }
  const Column& data = *column.data;
  switch (column.type.id) {
  case DUCKDB_TYPE_VARCHAR:
  case DUCKDB_TYPE_BLOB:
    return reader_by_value<duckdb_string_t>(
        data, [](const Value& value, duckdb_string_t& item) { return convert_text(value, item); });
  case DUCKDB_TYPE_ENUM:
    return reader_by_value<uint8_t>(
        data, [&values = column.type.values](const Value& value, uint8_t& item) {
          item = static_cast<uint8_t>(std::lower_bound(values.begin(), values.end(), value.text) -
                                      values.begin());
          return !value.is_null();
        });
  case DUCKDB_TYPE_DOUBLE:
    return double_reader(data);
  case DUCKDB_TYPE_DECIMAL:
    return decimal_reader(data, column.type);
  case DUCKDB_TYPE_BOOLEAN:
    return native_reader<uint8_t>(data);
  case DUCKDB_TYPE_INTEGER:
  case DUCKDB_TYPE_DATE:
    return native_reader<int32_t>(data);
  case DUCKDB_TYPE_INTERVAL:
    return native_reader<duckdb_interval>(data);
  default:
    return native_reader<int64_t>(data);
  }
}

} // namespace assay::sql::duckdb
