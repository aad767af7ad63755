#include "archive/settings.hpp"
#include "ods/workbook.hpp"

#include <assay/grid/manifest.h>
#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "ods"
description = "Checks OpenDocument spreadsheets, and reads each sheet as a table"
codes = [)" ASSAY_WORKBOOK_CODES("ods") R"(
         "ods.encrypted", "ods.not-a-workbook", "ods.package", "ods.too-many-repeats",
         "ods.unreadable"]
companions = ["xml/xerces.so"]

[formats.ods]
extensions = [".ods", ".ots"]
accepts = ["zip"]
proves = "Every part unpacks, the XML parts are well formed, and each sheet's cells can be read; formulas are not calculated."
advice = "Restore the workbook from a backup, or open it in LibreOffice, let it repair the file and save a copy."
)" ASSAY_WORKBOOK_KEYS("ods") R"(
[settings.max_repeated_bytes]
default = 268435456
description = "Memory for the copies of cells that the file writes once, with a count."
)" ASSAY_WORKBOOK_SETTINGS ASSAY_ARCHIVE_SETTINGS);

namespace assay::ods {
namespace {

void validate(const sdk::Call& call) {
  if (const auto workbook = Workbook::open(call, Workbook::Use::check)) {
    grid::check_sheets(call, "ods", *workbook);
  }
}

struct Source : grid::WorkbookSource {
  explicit Source(const sdk::Call& call)
      : WorkbookSource(call, "ods", Workbook::open(call, Workbook::Use::read)) {}
};

} // namespace
} // namespace assay::ods

using namespace assay;

ASSAY_OFFERS(sdk::validator<ods::validate>("ods"), sdk::source<ods::Source>("ods"))
