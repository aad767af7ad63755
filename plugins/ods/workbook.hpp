// An OpenDocument spreadsheet. All its sheets are in one part, so all are read when it is opened.
#pragma once

#include <assay/grid/workbook.hpp>

namespace assay::ods {

class Workbook final : public grid::Workbook {
public:
  // A check keeps no cells, and looks at the other parts too.
  enum class Use : uint8_t { check, read };
  // Null after a finding.
  static std::unique_ptr<Workbook> open(const sdk::Call& call, Use use);

  std::optional<grid::SheetFacts> read_sheet(size_t index, const grid::TakeBlock& take) override;

  struct Contents {
    std::vector<grid::SharedBlock> blocks;
    grid::SheetFacts facts;
  };
  std::vector<Contents> contents; // of each sheet
};

} // namespace assay::ods
