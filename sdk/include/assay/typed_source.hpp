#pragma once

#include <assay/column_data.hpp>
#include <assay/source.hpp>
#include <assay/typed_source.h>

namespace assay::sdk {

struct TableSchema {
  std::vector<Field> fields;
  uint64_t rows = ASSAY_UNKNOWN_ROWS;
};

// Hands `rows` rows of the columns that a scan asked for to its sink.
inline void deliver(const assay_typed_batch_sink& sink, uint64_t part, uint64_t first_row,
                    std::span<const ColumnData> columns, size_t rows) {
  const ArrowExport lent(columns, rows);
  const assay_typed_batch batch{sizeof batch, part, first_row, lent.schema(), lent.array()};
  proceed_if_ok(sink.accept(sink.state, &batch));
}

// `Source` has:
//   explicit Source(const Call&);
//   std::vector<std::string> tables();
//   TableSchema describe(uint32_t table);
//   void scan(const assay_scan&, const assay_typed_batch_sink&);
template <typename Source> Offer typed_source(std::string_view format) {
  using Open = detail::OpenSource<Source>;
  static constexpr assay_typed_source table{
      sizeof table,
      [](const assay_call* call, void** handle) {
        return guarded(call, [&] { *handle = new Open(call); });
      },
      [](void* handle, const assay_text_sink* names) {
        return Open::use(handle, [&](Source& self) { detail::yield_all(self.tables(), names); });
      },
      [](void* handle, uint32_t index, const assay_schema_sink* sink) {
        return Open::use(handle, [&](Source& self) {
          const TableSchema described = self.describe(index);
          const ArrowExport lent(described.fields);
          proceed_if_ok(sink->accept(sink->state, lent.schema(), described.rows));
        });
      },
      [](void* handle, const assay_scan* scan, const assay_typed_batch_sink* sink) {
        return Open::use(handle, [&](Source& self) { self.scan(*scan, *sink); });
      },
      [](void* handle) { delete static_cast<Open*>(handle); }};
  return {ASSAY_TYPED_SOURCE_ID, format, &table};
}

} // namespace assay::sdk
