#include "export/spool.hpp"

#include "os/memory.hpp"

namespace assay::exporting {
namespace {

constexpr uint64_t batch_rows = 16384;
constexpr size_t batch_bytes = size_t{4} << 20U;

} // namespace

Spool::Spool() : spooled_{std::make_shared<os::Descriptor>(os::scratch_file())} {}

void Spool::add(std::span<const tables::Value> row) {
  columns_.resize(row.size());
  size_t bytes_held = 0;
  for (size_t slot = 0; slot < row.size(); ++slot) {
    Column& column = columns_[slot];
    sql::append_value(column.bytes, row[slot]);
    column.has_null |= row[slot].is_null();
    bytes_held += column.bytes.size();
  }
  if (++rows_held_ == batch_rows || bytes_held >= batch_bytes) {
    flush();
  }
}

void Spool::flush() {
  SpooledBatch batch{rows_held_, {size_}};
  for (Column& column : columns_) {
    os::write_all(spooled_.file->number(), column.bytes);
    batch.offsets.push_back(size_ += column.bytes.size());
    column.bytes.clear();
  }
  spooled_.batches.push_back(std::move(batch));
  rows_held_ = 0;
}

SpooledRows Spool::finish() {
  if (rows_held_ > 0) {
    flush();
  }
  return std::move(spooled_);
}

} // namespace assay::exporting
