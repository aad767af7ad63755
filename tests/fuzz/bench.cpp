#include "fuzz/bench.hpp"

#include "base/digest.hpp"
#include "conformance/interfaces.hpp"
#include "loader/edits.hpp"
#include "loader/library.hpp"

#include <assay/plugin.hpp>
#include <assay/validator.h>

#include <algorithm>

namespace assay::fuzz {
namespace {

const Json no_options;

const Catalog& bundled() {
  static const Catalog catalog = Catalog::discover({Catalog::bundled_folder()});
  return catalog;
}

} // namespace

void require(bool holds, std::string_view property) {
  if (!holds) {
    throw std::logic_error(fmt::format("broken: {}", property));
  }
}

uint64_t choice_of(std::string_view bytes) { return quick_hash(bytes); }

std::optional<Json> parsed(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Bench::Bench(std::string_view format, Json settings)
    : format_(*find_named(bundled().formats(), format)) {
  static const Json defaults = bundled().default_settings();
  settings_ = defaults[format_.plugin];
  settings_.update(std::move(settings));
}

const Catalog& Bench::catalog() const { return bundled(); }

Verdict Bench::validate(std::string_view bytes) const {
  const Input input = Input::from_bytes(bytes, "input");
  PluginCall call(*this, format_, input, no_options);
  call.finish(
      load_table<assay_validator>(bundled(), format_, ASSAY_VALIDATOR_ID).validate(call.abi()));
  Verdict verdict{!call.findings().has_faults(), call.findings().total(Severity::error) > 0,
                  call.facts(), Json::array()};
  for (const Finding& finding : call.findings().located(input)) {
    require(finding.offset == ASSAY_NO_OFFSET || finding.offset <= bytes.size(),
            "a finding lies within the input");
    verdict.findings.push(finding.to_json());
  }
  return verdict;
}

uint64_t Bench::exercise(std::string_view interface_name, std::string_view bytes) const {
  const auto& first_revision = *std::find_if(
      conformance::all_interfaces().begin(), conformance::all_interfaces().end(),
      [&](const conformance::Interface& other) { return other.name == interface_name; });
  const auto& interface =
      first_revision.revision_in(bundled().plugin(format_.plugin), format_.name);
  const Input input = Input::from_bytes(bytes, "input");
  // Padding that could pass for data shows a parser that relies on it.
  constexpr std::string_view paddings = "1\"\n>";
  conformance::Trial trial(*this, format_, input, conformance::Stop::never,
                           paddings[choice_of(bytes) % paddings.size()]);
  interface.exercise(trial, load_table(bundled().plugin(format_.plugin), interface.id, format_.name,
                                       interface.table_size));
  for (const std::string& fault : trial.finish()) {
    require(false, fmt::format("{} {}: {}", format_.name, interface_name, fault));
  }
  return trial.outcome();
}

std::optional<std::string> Bench::repair(std::string_view strategy, std::string_view bytes) const {
  const Offering& offering = *find_named(bundled().repairs(), strategy);
  const Input input = Input::from_bytes(bytes, "input." + format_.name);
  PluginCall call(*this, offering, input, no_options);
  // A repair tells its formats apart by the path, which bytes in memory lack.
  const_cast<assay_call*>(call.abi())->path = sdk::text(input.name());
  std::string repaired;
  const bool mended = apply_edits(
      bundled(), offering, call, [&](std::string_view piece) { repaired += piece; },
      [](const assay_edit& /*edit*/) {});
  return mended ? std::optional(repaired) : std::nullopt;
}

} // namespace assay::fuzz
