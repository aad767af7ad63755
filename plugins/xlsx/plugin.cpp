#include "xlsx/source.hpp"
#include "xlsx/validator.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "xlsx"
description = "Checks Excel workbooks, and reads each sheet as a table"
codes = ["xlsx.cell-address", "xlsx.cell-order", "xlsx.cell-value", "xlsx.data-model",
         "xlsx.date-range", "xlsx.duration", "xlsx.empty", "xlsx.footer", "xlsx.formula-without-value",
         "xlsx.header-doubt", "xlsx.header-is-data", "xlsx.header-row", "xlsx.hidden-rows",
         "xlsx.hidden-sheet", "xlsx.leap-day", "xlsx.lock-file", "xlsx.merged-cells",
         "xlsx.merged-header", "xlsx.missing-sheet", "xlsx.not-a-workbook", "xlsx.old-format",
         "xlsx.package", "xlsx.repeated-header", "xlsx.second-table", "xlsx.shared-string",
         "xlsx.side-by-side", "xlsx.style", "xlsx.title", "xlsx.totals-row", "xlsx.units-row",
         "xlsx.unnamed-column", "xlsx.unreadable"]
companions = ["xml/xerces.so"]

[formats.xlsx]
extensions = [".xlsx", ".xlsm", ".xltx", ".xltm"]
accepts = ["zip", "ole"]
options = ["header_row", "totals"]
reads_past = ["xlsx.cell-value"]
leaves_out = ["xlsx.footer", "xlsx.formula-without-value", "xlsx.repeated-header", "xlsx.title",
              "xlsx.units-row"]
source_codes = ["xlsx.date-range", "xlsx.empty", "xlsx.footer", "xlsx.header-is-data",
                "xlsx.hidden-rows", "xlsx.hidden-sheet", "xlsx.leap-day", "xlsx.merged-cells",
                "xlsx.merged-header", "xlsx.repeated-header", "xlsx.second-table",
                "xlsx.side-by-side", "xlsx.title", "xlsx.totals-row", "xlsx.units-row",
                "xlsx.unnamed-column"]
offers = ["validator", "source"]
proves = "Every part unpacks, the XML parts are well formed, and each sheet's cells can be read; formulas are not calculated."
advice = "Restore the workbook from a backup, or open it in Excel, let it repair the file and save a copy."

[settings.max_kept_bytes]
default = 67108864
description = "Memory for a workbook's parsed cells. A sheet that does not fit is parsed twice."
)" ASSAY_ARCHIVE_SETTINGS);

using namespace assay;

ASSAY_OFFERS(sdk::validator<xlsx::validate>("xlsx"), sdk::source<xlsx::Source>("xlsx"))
