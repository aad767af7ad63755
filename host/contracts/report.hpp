// A report is {finding_counts, findings}: all findings counted, and some of them listed.
#pragma once

#include "loader/findings.hpp"

#include <functional>

namespace assay::contracts {

// `listed` is as Finding::to_json has them, and `all` counts those that are not listed too.
Json report_of(Json listed, const Findings& all);
// For findings whose `count`s add up to all that there are.
Json report_of(Json listed);
// Keeps the gravest findings first.
void merge_into(Json& report, const Json& other);

// A warning of a table's receipt.
Finding finding_of_warning(const Json& warning);

// A rule's `severity` as pairs of a code and a level, however its keys are quoted.
Json::Object levels_of(const Json& rule);

// Gives findings the severities that these rules set, and the `rule` that did so. An error is
// never hidden, and what is unchecked never passes. `all` is what the report was made with, if any.
void set_severities(Json& report, const std::vector<const Json*>& rules, const Findings* all);

} // namespace assay::contracts
