#include "archive/settings.hpp"
#include "parquet/offers.hpp"

ASSAY_MANIFEST(R"(
name = "parquet"
description = "Checks, reads and writes Parquet files"
codes = ["parquet.compression", "parquet.count", "parquet.crc", "parquet.data", "parquet.empty",
         "parquet.encrypted", "parquet.expansion-limit", "parquet.footer", "parquet.rounded",
         "parquet.nesting", "parquet.no-row-count", "parquet.not-parquet", "parquet.offset",
         "parquet.page", "parquet.page-index", "parquet.schema", "parquet.statistics",
         "parquet.truncated", "parquet.unsupported", "parquet.value",
         "parquet.negative-duration", "parquet.stored-as-text"]

[formats.parquet]
extensions = [".parquet", ".parq"]
signatures = ["5041523115"]
offers = ["validator", "source"]
proves = "Every page decodes and agrees with its checksum, counts and statistics; in a page with no checksum, a changed value may pass."
advice = "Copy or export the file again; a query on columns that are not named here may still work."

[writers.parquet]
extensions = [".parquet"]
)" ASSAY_EXPANSION_SETTINGS);

ASSAY_OFFERS(assay::parquet::validator_offer(), assay::parquet::source_offer(),
             assay::parquet::writer_offer())
