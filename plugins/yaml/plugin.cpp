#include "yaml/offers.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "yaml"
description = "Checks and reads YAML 1.2"
codes = ["yaml.alias-limit", "yaml.brackets", "yaml.colon", "yaml.complex-key",
         "yaml.control-character", "yaml.depth-limit", "yaml.duplicate-key", "yaml.duplicate-merge",
         "yaml.empty", "yaml.escape", "yaml.flow-indent", "yaml.indentation", "yaml.leading-zero",
         "yaml.missing-key", "yaml.number-limit", "yaml.quotes", "yaml.recursive-alias",
         "yaml.syntax", "yaml.tab", "yaml.tag", "yaml.template", "yaml.undefined-alias"]

[formats.yaml]
extensions = [".yaml", ".yml"]
text = true
offers = ["validator", "reader"]
reads_past = ["yaml.duplicate-key"]
proves = "Every document parses as YAML 1.2, with unique keys and defined aliases; a file cut at a line end may still pass."
advice = "Correct the text at the place shown, or on the line before it."

[settings.max_depth]
default = 1000
description = "How deep lists and mappings may nest."

[settings.max_alias_values]
default = 5000000
description = "How many values aliases may add when a file is read; at least one for each of its bytes."
)");

ASSAY_OFFERS(assay::sdk::validator<assay::yaml::validate>("yaml"),
             assay::sdk::reader<assay::yaml::read>("yaml"))
