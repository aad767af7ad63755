// An Excel 5 to 2003 workbook's sheets, and what their cells refer to.
#pragma once

#include "xls/records.hpp"

#include <assay/grid/workbook.hpp>

namespace assay::xls {

class Workbook final : public grid::Workbook {
public:
  // Null after a finding.
  static std::unique_ptr<Workbook> open(const sdk::Call& call);

  std::optional<grid::SheetFacts> read_sheet(size_t index, const grid::TakeBlock& take) override;

  Decoder decoder{Decoder::utf16};
  // By a cell's style number.
  std::vector<grid::NumberFormat> styles;

private:
  explicit Workbook(const sdk::Call& call) : call_(call) {}

  void find_stream();
  void read_globals();
  void list_sheet(Records& records);
  void find_named_tables(size_t sheet);
  Records records_of(size_t sheet) const;
  void report(const Damage& damage, std::string_view sheet = {}) const;

  sdk::Call call_;
  std::string stream_;
  std::vector<uint32_t> sheet_offsets_;
  std::vector<uint32_t> all_offsets_; // of charts too, in rising order
};

} // namespace assay::xls
