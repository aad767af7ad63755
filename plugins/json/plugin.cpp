#include "json/offers.hpp"
#include "json/records.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "json"
description = "JSON and JSON Lines"

[formats.json]
extensions = [".json", ".geojson", ".topojson", ".jsonld", ".ipynb", ".har", ".sarif", ".gltf",
              ".avsc", ".webmanifest"]
text = true
offers = ["validator", "reader"]
proves = "The file is exactly one JSON value by RFC 8259, in UTF-8."
advice = "Correct the text at the place shown, or preview the json_syntax repair."

[formats.jsonl]
extensions = [".jsonl", ".ndjson", ".geojsonl"]
text = true
records = true
offers = ["validator", "reader"]
proves = "Each line that is not blank is exactly one JSON value by RFC 8259, in UTF-8."
advice = "Correct or remove the lines shown; the other lines are sound."

[settings.max_depth]
default = 10000
description = "How deep arrays and objects may nest."

[settings.max_keys]
default = 3000000
description = "How many keys of one object are remembered in order to find repeats."
)");

using namespace assay;
using namespace assay::json;

ASSAY_OFFERS(sdk::validator<validate_document>("json"), sdk::validator<validate_lines>("jsonl"),
             sdk::splitting_reader<read_document, split_array, read_item_run>("json"),
             sdk::splitting_reader<read_lines, split_lines, read_line_run>("jsonl"))
