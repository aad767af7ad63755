// The second half of a load: gathered cells are typed, masked and written as a Column.
#pragma once

#include "policy/mask.hpp"
#include "tables/gatherer.hpp"
#include "tables/outline.hpp"
#include "tables/table.hpp"
#include "tables/typing.hpp"

namespace assay {
class JobContext;
}

namespace assay::tables {

// The file that a load's columns go to. Any thread may use it.
class BlockWriter {
public:
  // In memory if `expected_size` is within the budget, else in `scratch`, which may be null.
  BlockWriter(const Policy& policy, uint64_t expected_size, const os::Descriptor* scratch);

  // Both return the offset.
  uint64_t reserve(uint64_t size);
  uint64_t append(std::string_view bytes);
  void write(uint64_t offset, std::string_view bytes);

  Block finish();

private:
  bool spilled_;
  os::Descriptor file_;
  std::atomic<uint64_t> size_ = 0;
  std::string head_; // the file's first bytes until `finish`, so that a small table takes one write
};

// Writes `width` bytes for each row, in the table's order, and returns their offset. `fill(run,
// out)` gives those of one run.
uint64_t write_rows(const JobContext& context, const Gatherer& table, BlockWriter& block,
                    size_t width, const std::function<void(const Run&, char*)>& fill);

struct ColumnPlan {
  uint32_t index; // in the file
  ColumnName column;
};

struct EncodingOptions {
  TypingOptions typing{};
  Mask mask{};
  bool is_hidden_already = false; // masked values are, as a database's
  bool has_loose_types = false;   // see Provider::Traits
};

// In the result, each line is still a place as the source gave it.
std::vector<ColumnInfo> encode_columns(const JobContext& context, Workspace& workspace,
                                       Gatherer& gathered, const std::vector<ColumnPlan>& plans,
                                       const EncodingOptions& options, BlockWriter& block);

} // namespace assay::tables
