#include "contracts/codes.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "contracts/report.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

constexpr std::string_view typing_codes =
    "table.absent-column table.differing-types table.files-left-out "
    "table.date-as-text table.doubtful-date-order table.doubtful-decimal-mark "
    "table.doubtful-time-zone table.error-cell table.trailing-minus table.unknown-text-column "
    "table.many-odd-cells table.merged-numbers table.missing-marker "
    "table.number-as-text table.odd-cell table.repeated-name table.rounded table.serial-date "
    "table.seconds table.short-year table.time-zones table.unit";

std::string family_of(std::string_view code) { return std::string(code.substr(0, code.find('.'))); }

// A plugin that lists no codes may report any under its own names, or in a family of its own.
bool may_be_unlisted(const std::string& family, bool is_listed_family, const Catalog& catalog) {
  return std::ranges::any_of(catalog.plugins(), [&](const Plugin& plugin) {
    return !plugin.manifest.has("codes") &&
           (!is_listed_family || plugin.name == family || plugin.manifest["formats"].has(family));
  });
}

} // namespace

const std::vector<std::string>& host_codes() {
  static const std::vector<std::string> codes = split(
      "contract.doubtful-sql contract.mixed-comparison contract.not-a-date "
      "contract.freshness contract.measure contract.no-rows contract.row-count "
      "contract.unsupported package.digest package.metadata package.missing-file "
      "contract.not-applied contract.sql contract.text-as-number format.mismatch text.encoding "
      "schema.further-faults schema.no-effect schema.not-applied "
      // One for each keyword of JSON Schema that can fail.
      "schema.additional-items schema.additional-properties schema.any-of schema.const "
      "schema.contains schema.dependencies schema.dependent-required schema.enum "
      "schema.exclusive-maximum schema.exclusive-minimum schema.false schema.format schema.if "
      "schema.items schema.max-items schema.max-length schema.max-properties schema.maximum "
      "schema.min-items schema.min-length schema.min-properties schema.minimum schema.multiple-of "
      "schema.not schema.one-of schema.pattern schema.property-names schema.required schema.type "
      "schema.unevaluated-items schema.unevaluated-properties schema.unique-items "
      // Table Schema.
      "table.blank-row table.column-order table.doubtful-reference "
      "table.enum table.extra-column table.foreign-key table.max-length table.maximum "
      "table.min-length table.minimum table.missing table.missing-column table.missing-reference "
      "table.pattern table.primary-key table.repeated-column table.required table.type "
      "table.unique "
      // A deep scan.
      "table.constant-column table.duplicate-key table.duplicate-row table.empty-column "
      "table.not-examined "
      // How a query uses a table.
      "table.mixed-types table.quoted-boolean table.time-form "
      // A server's table.
      "table.approximate " +
          std::string(typing_codes),
      ' ');
  return codes;
}

std::vector<std::string> table_codes_of(const Json& rule, const Offering& format) {
  static const std::vector<std::string> codes = split(typing_codes, ' ');
  std::vector<std::string> named;
  for (const auto& [code, level] : levels_of(rule)) {
    if (level.text() != "ignore" && format.offers("source") &&
        (contains(codes, code) || contains(format.details["source_codes"].strings(), code))) {
      named.push_back(code);
    }
  }
  return named;
}

void require_known_code(const std::string& code, const Catalog& catalog) {
  if (code == "contract.no-match" || code == "contract.missing-file") {
    fail("`severity` has no effect on `{}`; set `required` to true or false instead", code);
  }
  std::vector<std::string> known = catalog.declared_codes();
  known.insert(known.end(), host_codes().begin(), host_codes().end());
  std::vector<std::string> families;
  for (const std::string& each : known) {
    families.push_back(family_of(each) + ".*");
  }
  const std::string family = family_of(code);
  if (code == "*" || contains(known, code) || contains(families, code) ||
      (family != code && may_be_unlisted(family, contains(families, family + ".*"), catalog))) {
    return;
  }
  const std::string hint = contains(families, code + ".*")
                               ? fmt::format("; did you mean `{}.*`?", code)
                               : did_you_mean(code, code.ends_with(".*") ? families : known);
  fail("`severity` names `{}`, which is no finding's code{}", code,
       hint.empty() ? "; write it as a finding shows it, as in csv.title, or as csv.* or *" : hint);
}

} // namespace assay::contracts
