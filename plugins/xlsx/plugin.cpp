#include "xlsx/workbook.hpp"

#include <assay/grid/manifest.h>
#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "xlsx"
description = "Checks Excel workbooks, and reads each sheet as a table"
codes = [)" ASSAY_WORKBOOK_CODES("xlsx") R"(
         "xlsx.data-model", "xlsx.lock-file", "xlsx.missing-sheet", "xlsx.not-a-workbook",
         "xlsx.old-format", "xlsx.package", "xlsx.unreadable",
         "xlsx.duration"] # stored policies may name it
companions = ["xml/xerces.so"]

[formats.xlsx]
extensions = [".xlsx", ".xlsm", ".xltx", ".xltm"]
accepts = ["zip", "ole"]
proves = "Every part unpacks, the XML parts are well formed, and each sheet's cells can be read; formulas are not calculated."
advice = "Restore the workbook from a backup, or open it in Excel, let it repair the file and save a copy."
)" ASSAY_WORKBOOK_KEYS_LEAVING_OUT("xlsx", "'xlsx.data-model'")
                   ASSAY_WORKBOOK_SETTINGS ASSAY_ARCHIVE_SETTINGS);

namespace assay::xlsx {
namespace {

void validate(const sdk::Call& call) {
  if (const auto workbook = Workbook::open(call, Workbook::Use::check)) {
    grid::check_sheets(call, "xlsx", *workbook);
    workbook->check_other_parts();
  }
}

struct Source : grid::WorkbookSource {
  explicit Source(const sdk::Call& call)
      : WorkbookSource(call, "xlsx", Workbook::open(call, Workbook::Use::read)) {}
};

} // namespace
} // namespace assay::xlsx

using namespace assay;

ASSAY_OFFERS(sdk::validator<xlsx::validate>("xlsx"), sdk::source<xlsx::Source>("xlsx"))
