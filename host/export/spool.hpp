// A result on its way to a writer. It waits in a file, as a column's type may depend on its last
// row, and a result that is refused must leave nothing behind.
#pragma once

#include "sql/query_job.hpp"

namespace assay::exporting {

struct SpooledBatch {
  uint64_t rows = 0;
  // Where each column's values begin, and then where the last one's end. See sql::take_value.
  std::vector<uint64_t> offsets{};
};

struct SpooledRows {
  SharedDescriptor file;
  std::vector<SpooledBatch> batches{};
};

class Spool {
public:
  Spool();

  void add(std::span<const tables::Value> row);
  bool has_null(size_t column) const {
    return column < columns_.size() && columns_[column].has_null;
  }
  SpooledRows finish();

private:
  struct Column {
    std::string bytes;
    bool has_null = false;
  };

  void flush();

  SpooledRows spooled_;
  std::vector<Column> columns_;
  uint64_t rows_held_ = 0;
  uint64_t size_ = 0;
};

} // namespace assay::exporting
