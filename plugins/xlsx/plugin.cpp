#include "xlsx/source.hpp"
#include "xlsx/validator.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "xlsx"
description = "Checks Excel workbooks, and reads each sheet as a table"

[formats.xlsx]
extensions = [".xlsx", ".xlsm", ".xltx", ".xltm"]
accepts = ["zip", "ole"]
offers = ["validator", "source"]
proves = "Every part unpacks, the XML parts are well formed, and each sheet's cells can be read; formulas are not calculated."
advice = "Restore the workbook from a backup, or open it in Excel, let it repair the file and save a copy."

[settings.max_kept_bytes]
default = 67108864
description = "Memory for a workbook's parsed cells. A sheet that does not fit is parsed twice."
)" ASSAY_ARCHIVE_SETTINGS);

using namespace assay;

ASSAY_OFFERS(sdk::validator<xlsx::validate>("xlsx"), sdk::source<xlsx::Source>("xlsx"))
