#include "writers/offers.hpp"

ASSAY_MANIFEST(R"(
name = "writers"
description = "Writes results as CSV, TSV, JSON, JSON Lines, Markdown, HTML and Excel workbooks"
codes = ["csv.formula-guarded", "html.rows-left-out", "xlsx.stored-as-text", "xlsx.too-large"]

[writers]
csv.extensions = [".csv"]
tsv.extensions = [".tsv"]
json.extensions = [".json"]
jsonl.extensions = [".jsonl", ".ndjson"]
markdown.extensions = [".md", ".markdown"]
html.extensions = [".html", ".htm"]
xlsx.extensions = [".xlsx"]
)");

using namespace assay::writers;

ASSAY_OFFERS(csv_offer(), tsv_offer(), json_offer(), json_lines_offer(), markdown_offer(),
             html_offer(), xlsx_offer())
