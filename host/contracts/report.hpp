// A report is {finding_counts, findings}: all findings counted, and some of them listed.
#pragma once

#include "loader/catalog.hpp"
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

// The warning for a table that passes only because it is empty.
Finding no_rows();

// A rule's `severity` as pairs of a code and a level, however its keys are quoted.
Json::Object levels_of(const Json& rule);

// Gives findings the severities that these rules set, and the `rule` that did so. An error is
// never hidden, and what is unchecked never passes. `all` is what the report was made with, if any.
// In the report of a format's validator, an error that ended the check can only become unchecked.
void set_severities(Json& report, const std::vector<const Json*>& rules, const Findings* all,
                    const Offering* validated = nullptr);

// Makes an error of each warning that part of the file was left out, unless a rule sets its
// severity.
void fail_what_was_left_out(Json& report, const Offering& format,
                            const std::vector<const Json*>& rules);

// Takes from a validator's report each warning that the contract has as an error, which gains the
// warning's column and excerpt.
void move_raised_warnings(Json& validation, Json& contract);

} // namespace assay::contracts
