#include "xls/workbook.hpp"

#include <assay/grid/manifest.h>
#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "xls"
description = "Checks Excel 97-2003 workbooks, and reads each sheet as a table"
codes = [)" ASSAY_WORKBOOK_CODES("xls") R"(
         "xls.container", "xls.encrypted", "xls.not-a-workbook", "xls.record", "xls.truncated",
         "xls.unsupported"]

[formats.xls]
extensions = [".xls", ".xlt"]
accepts = ["ole"]
proves = "The workbook's stream is whole and each sheet's cells can be read; the format has no checksums, and formulas are not calculated."
advice = "Restore the workbook from a backup, or open it in Excel, let it repair the file and save a copy."
)" ASSAY_WORKBOOK_KEYS("xls") ASSAY_WORKBOOK_SETTINGS);

namespace assay::xls {
namespace {

void validate(const sdk::Call& call) {
  if (const auto workbook = Workbook::open(call)) {
    grid::check_sheets(call, "xls", *workbook);
  }
}

struct Source : grid::WorkbookSource {
  explicit Source(const sdk::Call& call) : WorkbookSource(call, "xls", Workbook::open(call)) {}
};

} // namespace
} // namespace assay::xls

using namespace assay;

ASSAY_OFFERS(sdk::validator<xls::validate>("xls"), sdk::source<xls::Source>("xls"))
