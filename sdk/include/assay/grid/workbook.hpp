// A spreadsheet format gives its sheets' cells; this makes tables of them.
#pragma once

#include <assay/grid/number_format.hpp>
#include <assay/source.hpp>

#include <map>

namespace assay::grid {

struct Sheet {
  std::string name;
  bool hidden = false;
};

// A range that the workbook itself calls a table, less its row of totals.
struct NamedTable {
  std::string name;
  size_t sheet = 0;
  Area area;
  bool has_header = true;
};

class Workbook {
public:
  virtual ~Workbook() = default;

  // May be called again for a sheet. Nothing is returned after a finding.
  virtual std::optional<SheetFacts> read_sheet(size_t index, const TakeBlock& take) = 0;

  std::vector<Sheet> sheets;
  std::vector<NamedTable> named_tables;
  Epoch epoch = Epoch::from_1900;
  SharedStrings strings; // filled before the first block is given
};

// For a validator: reads every sheet, and reports what is wrong with its cells.
void check_sheets(const sdk::Call& call, std::string_view format, Workbook& workbook);

// The sheets as tables, and the named tables as views. A sheet is read only once it is asked for.
// Derive from it and pass that to sdk::source. The manifest needs the macros of manifest.h.
class WorkbookSource {
public:
  // `workbook` is null after a finding.
  WorkbookSource(const sdk::Call& call, std::string_view format,
                 std::unique_ptr<Workbook> workbook);
  ~WorkbookSource();

  std::vector<std::string> tables() const;
  std::vector<std::string> columns(uint32_t index);
  void scan(uint32_t index, std::span<const uint32_t> columns, const assay_batch_sink& sink);

private:
  struct Table;
  struct KeptSheet {
    std::optional<SheetFacts> facts;
    std::optional<std::vector<SharedBlock>> blocks; // unless they did not fit
  };

  // Null after a finding.
  const Table* surveyed(uint32_t index);
  void report_sheet(const Table& table, const Site& site) const;
  const KeptSheet& read(size_t sheet, const TakeBlock& take);

  sdk::Call call_;
  std::string_view format_;
  std::unique_ptr<Workbook> workbook_;
  bool lists_views_;
  uint64_t memory_left_;
  std::map<size_t, KeptSheet> sheets_;
  std::map<uint32_t, std::unique_ptr<Table>> tables_;
};

} // namespace assay::grid
