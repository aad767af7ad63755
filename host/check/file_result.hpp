#pragma once

#include "base/json.hpp"

namespace assay {

// Gravest first.
enum class Verdict : uint8_t { error, invalid, unchecked, skipped, valid };
constexpr Verdict last_of(Verdict) { return Verdict::valid; }
std::string_view verdict_name(Verdict verdict);

// The verdict of the rules and schemas that bind a file, apart from that on its structure.
enum class Contract : uint8_t { none, broken, unchecked, warned, kept };
constexpr Contract last_of(Contract) { return Contract::kept; }

// An error's message without the "path: " that it may start with.
std::string without_subject(std::string_view message, std::string_view path);

// What an audit found out about one file. It is small, as a scan may hold a million.
struct FileResult {
  std::string path;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  Verdict verdict = Verdict::skipped;
  bool has_findings = false;
  std::string sha256{};
  std::string format{};
  // Why the verdict is `error`; or the status that says why it is `skipped`.
  std::string reason{};
  // The validation object as JSON text. Empty for a file with no findings, unless facts were asked.
  std::string validation_text{};
  // Unless `none`, the validation object has `contract`: {valid, finding_counts, findings}. There
  // `valid` is null if unchecked, and a finding's `rule` is the policy file and line behind it.
  Contract contract = Contract::none;
  bool is_server = false; // `path` then names a connection, and there is no size, time or hash

  // Gives it the verdict `error`.
  void blame(std::string_view message);
  // Stores the validation object `details` with this report as its `contract`, and takes the
  // verdict.
  void set_contract(Json details, Json report);

  Json validation() const;
  // With name, size, time, hash and validation.
  Json inspection() const;
  // Its entry in the `files` of a scan.
  Json scan_entry() const;
  // Lower for the files that need attention sooner.
  int rank() const;
  bool needs_attention() const;
  // Whether its structure or its contract is broken.
  bool fails() const { return verdict == Verdict::invalid || contract == Contract::broken; }
};

} // namespace assay
