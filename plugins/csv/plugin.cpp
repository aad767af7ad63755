#include "csv/normalize.hpp"
#include "csv/reader.hpp"
#include "csv/source.hpp"
#include "csv/validator.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "csv"
description = "Comma-, semicolon-, tab- and pipe-separated tables, each in its own dialect"
codes = ["csv.blank-row", "csv.delimiter-doubt", "csv.empty", "csv.field-count", "csv.footer",
         "csv.header-doubt", "csv.header-is-data", "csv.merged-header", "csv.nul-byte",
         "csv.quoting", "csv.repeated-header", "csv.rows-in-cell", "csv.second-table",
         "csv.side-by-side", "csv.stray-quote", "csv.text-after-quote", "csv.title",
         "csv.too-wide", "csv.totals-row", "csv.trailing-separator", "csv.unclosed-quote",
         "csv.units-row"]

[formats.csv]
extensions = [".csv", ".tsv", ".psv"]
text = true
records = true
untyped = true
repeats_keys = true
options = ["delimiter", "quote", "header_row", "totals"]
reads_past = ["csv.field-count"]
leaves_out = ["csv.blank-row", "csv.footer", "csv.repeated-header", "csv.rows-in-cell", "csv.title",
              "csv.units-row"]
source_codes = ["csv.blank-row", "csv.header-is-data", "csv.repeated-header", "csv.second-table",
                "csv.side-by-side", "csv.totals-row", "csv.units-row"]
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
