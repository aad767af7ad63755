// A file whose footer has been read and found to fit its bytes.
#pragma once

#include "parquet/corruption.hpp"
#include "parquet/schema.hpp"

#include <atomic>

namespace assay::parquet {

constexpr std::string_view magic = "PAR1";

struct Extent {
  uint64_t begin;
  uint64_t end;
};

class File {
public:
  // Throws Corruption.
  explicit File(const sdk::Call& call);

  const sdk::Call& call() const { return call_; }
  const FileMetaData& footer() const { return footer_; }
  const Schema& schema() const { return schema_; }
  // The sum over the row groups.
  uint64_t rows() const { return rows_; }
  uint64_t rows_in(size_t group) const { return footer_.row_groups[group].rows; }
  // The bytes before the footer.
  std::string_view body() const { return body_; }

  const ColumnMetaData& chunk(size_t group, size_t leaf) const;
  Extent extent(size_t group, size_t leaf) const;
  // Such as "row group 2, column price".
  std::string place(size_t group, size_t leaf) const;

  // Counts what a pass over the file unpacks, and throws Corruption past the limit. Any thread may.
  void spend(uint64_t bytes) const;
  void start_pass() const { spent_ = 0; }

private:
  FileMetaData read_footer();
  void check_chunk(size_t group, size_t leaf) const;

  const sdk::Call& call_;
  uint64_t limit_;
  std::string_view body_;
  FileMetaData footer_;
  Schema schema_;
  uint64_t rows_ = 0;
  mutable std::atomic<uint64_t> spent_ = 0;
};

} // namespace assay::parquet
