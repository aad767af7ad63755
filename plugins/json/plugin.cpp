#include "json/dialects.hpp"
#include "json/offers.hpp"
#include "json/records.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "json"
description = "JSON, JSON Lines, JSONC and JSON5"
codes = ["json.bare-key", "json.beyond-repair", "json.code-fence", "json.comment", "json.constant",
         "json.control-character", "json.empty", "json.escape", "json.invisible-character",
         "json.line-break", "json.lines", "json.many-columns", "json.many-keys", "json.many-tables",
         "json.markup", "json.missing-comma", "json.no-records", "json.no-table", "json.non-finite",
         "json.not-an-object", "json.nul-byte", "json.number", "json.quotes", "json.repeated-key",
         "json.row-labels", "json.row-length", "json.error-key", "json.other-keys",
         "json.syntax", "json.too-deep", "json.too-much-indentation", "json.trailing-comma",
         "json.trailing-content", "json.truncated", "jsonl.bad-lines", "jsonl.empty",
         "jsonl.line-ends", "jsonl.one-document"]

[formats.json]
extensions = [".json", ".geojson", ".topojson", ".jsonld", ".ipynb", ".har", ".sarif", ".gltf",
              ".avsc", ".webmanifest"]
text = true
offers = ["validator", "reader", "source"]
options = []
leaves_out = ["json.error-key", "json.not-an-object", "json.repeated-key"]
reads_past = ["json.comment", "json.trailing-comma"]
proves = "The file is exactly one JSON value by RFC 8259, in UTF-8."
advice = "Correct the text at the place shown, or preview the json_syntax repair."

[formats.jsonl]
extensions = [".jsonl", ".ndjson", ".geojsonl"]
text = true
records = true
offers = ["validator", "reader", "source"]
options = []
leaves_out = ["json.not-an-object", "json.repeated-key"]
proves = "Each line that is not blank is exactly one JSON value by RFC 8259, in UTF-8."
advice = "Correct or remove the lines shown; the other lines are sound."

[formats.jsonc]
extensions = [".jsonc", ".code-workspace", ".code-snippets"]
names = ["tsconfig*.json", "jsconfig*.json", "*.tsconfig.json", ".vscode/*.json", ".zed/*.json",
         "devcontainer.json", ".devcontainer.json", ".eslintrc.json", ".oxlintrc.json", ".jshintrc",
         ".swcrc", ".mocharc.json", ".markdownlint.json", "cspell.json", ".cspell.json",
         "tslint.json", "typedoc.json", "tsdoc.json", "api-extractor.json", "deno.json",
         "turbo.json", "rush.json", "nx.json", "angular.json", "pyrightconfig.json",
         "language-configuration.json", "appsettings*.json", "launchSettings.json"]
text = true
offers = ["validator", "reader"]
options = []
proves = "The file is one JSON value, which may have comments and trailing commas."
advice = "Correct the text at the place shown."

[formats.json5]
extensions = [".json5"]
names = [".babelrc", ".babelrc.json", "babel.config.json"]
text = true
offers = ["validator", "reader"]
options = []
proves = "The file is exactly one JSON5 value, in UTF-8."
advice = "Correct the text at the place shown."

[repairs.json_format]
description = "Indents valid JSON by two spaces, and keeps every token byte for byte."
formats = ["json"]
lossless = true

[repairs.json_syntax]
description = "Mends commas, quotes, comments, foreign constants, fences, prose and truncation."
formats = ["json", "jsonl"]
text = true

[settings.max_depth]
default = 10000
description = "How deep arrays and objects may nest."

[settings.max_keys]
default = 3000000
description = "How many keys of one object are remembered in order to find repeats."

[settings.max_columns]
default = 10000
description = "How many different keys the records of one table may have."
)");

using namespace assay;
using namespace assay::json;

ASSAY_OFFERS(sdk::validator<validate_document>("json"), sdk::validator<validate_lines>("jsonl"),
             sdk::splitting_reader<read_document, split_array, read_item_run>("json"),
             sdk::splitting_reader<read_lines, split_lines, read_line_run>("jsonl"),
             sdk::validator<validate_jsonc>("jsonc"), sdk::reader<read_jsonc>("jsonc"),
             sdk::validator<validate_json5>("json5"), sdk::reader<read_json5>("json5"),
             document_source("json"), lines_source("jsonl"),
             sdk::repair<repair_format>("json_format"), sdk::repair<repair_syntax>("json_syntax"))
