#include "csv/normalize.hpp"
#include "csv/reader.hpp"
#include "csv/source.hpp"
#include "csv/validator.hpp"

#include <assay/grid/manifest.h>
#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "csv"
description = "Comma-, semicolon-, tab- and pipe-separated tables, each in its own dialect"
codes = [)" ASSAY_GRID_CODES("csv") R"(
         "csv.blank-row", "csv.delimiter-doubt", "csv.field-count", "csv.nul-byte", "csv.quoting",
         "csv.row-names", "csv.rows-in-cell", "csv.stray-quote", "csv.text-after-quote",
         "csv.too-wide", "csv.trailing-separator", "csv.unclosed-quote"]

[formats.csv]
extensions = [".csv", ".tsv", ".psv"]
text = true
records = true
untyped = true
repeats_keys = true
options = [)" ASSAY_GRID_OPTIONS R"("delimiter", "quote"]
reads_past = ["csv.field-count"]
leaves_out = [)" ASSAY_GRID_LEAVES_OUT("csv") R"("csv.blank-row", "csv.rows-in-cell"]
source_codes = [)" ASSAY_GRID_SOURCE_CODES("csv") R"("csv.blank-row"]
offers = ["validator", "reader", "source"]
proves = "The text is UTF-8, every quoted cell is closed, and every row has as many fields as the header."
advice = "Mend the rows named, or export the file again; if it was misread, name its delimiter, quote or header_row."

[repairs.csv_normalize]
description = "Minimal quoting, LF line ends and no byte order mark; the delimiter stays"
formats = ["csv"]
text = true
lossless = true

[settings.piece_bytes]
default = 1048576
description = "How much of a file one core takes at a time"

[settings.max_vector_bits]
default = 512
description = "The widest vector instructions to use; 0 leaves all rows to the portable tokenizer"
)");

ASSAY_OFFERS(assay::sdk::validator<assay::csv::validate>("csv"),
             assay::sdk::splitting_reader<assay::csv::read, assay::csv::split,
                                          assay::csv::read_range>("csv"),
             assay::sdk::source<assay::csv::Source>("csv"),
             assay::sdk::repair<assay::csv::normalize>("csv_normalize"))
