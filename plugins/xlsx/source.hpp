#pragma once

#include "xlsx/handover.hpp"

#include <assay/source.hpp>

#include <set>

namespace assay::xlsx {

// Each sheet as a table. A sheet is parsed only once it is asked for.
class Source {
public:
  explicit Source(const sdk::Call& call);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  std::vector<std::string> tables();
  std::vector<std::string> columns(uint32_t index);
  void scan(uint32_t index, std::span<const uint32_t> columns, const assay_batch_sink& sink);

private:
  bool prepare();
  // Null after a finding.
  const Table* surveyed(uint32_t index);

  sdk::Call call_;
  std::optional<Workbook> workbook_;
  std::optional<bool> can_read_cells_;
  uint64_t budget_;
  ReadingKey key_{};
  Tables tables_;
  std::set<uint32_t> scanned_;
};

} // namespace assay::xlsx
