#pragma once

#include "xlsx/table.hpp"

#include <assay/source.hpp>

#include <map>

namespace assay::xlsx {

// Each sheet as a table. A sheet is parsed only once it is asked for.
class Source {
public:
  explicit Source(const sdk::Call& call);

  std::vector<std::string> tables();
  std::vector<std::string> columns(uint32_t index);
  void scan(uint32_t index, std::span<const uint32_t> columns, const assay_batch_sink& sink);

private:
  // Null after a finding.
  const Table* surveyed(uint32_t index);

  sdk::Call call_;
  std::optional<Workbook> workbook_;
  std::optional<bool> can_read_cells_;
  uint64_t budget_;
  std::map<uint32_t, std::optional<Table>> tables_;
};

} // namespace assay::xlsx
