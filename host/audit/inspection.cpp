#include "audit/inspection.hpp"

#include "audit/excerpts.hpp"
#include "base/sha256.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "loader/library.hpp"
#include "os/parallel.hpp"
#include "workers/documents.hpp"

#include <assay/validator.h>

#include <algorithm>

namespace assay {
namespace {

// From this size on, a second thread for the hash pays for its start.
constexpr size_t hashed_apart = size_t{4} << 20U;

// Sets the verdict, and adds the findings to `details`.
void conclude(const JobContext& context, const Offering& format, PluginCall& call,
              const InspectOptions& options, const Json& reading, FileResult& result,
              Json& details) {
  const std::vector<Finding> findings = call.findings().located(call.input());
  result.verdict = Verdict::valid;
  if (findings.empty()) {
    return;
  }
  Json report = contracts::report_of(
      options.excerpts ? findings_with_excerpts(context, format, call.input(), reading, findings)
                       : findings_as_json(findings),
      call.findings());
  if (options.contracts) {
    contracts::set_severities(report, contracts::Rules(context.policy()).for_file(result.path),
                              &call.findings(), &format);
  }
  result.has_findings = !report["findings"].items().empty();
  if (!result.has_findings) {
    return;
  }
  const Json& gravest = report["findings"].items().front();
  if (const std::string& severity = gravest["severity"].text(); severity != "warning") {
    const Finding& first = *std::ranges::find(findings, gravest["code"].text(), &Finding::code);
    result.verdict = severity == "error" ? Verdict::invalid : Verdict::unchecked;
    details.set("error", first.summary());
    if (first.line > 0) {
      details.set("line", first.line);
      details.set("column", first.column);
    }
    if (first.offset != ASSAY_NO_OFFSET) {
      details.set("position", first.position);
    }
  }
  details.update(std::move(report));
}

void judge(const JobContext& context, const Input& input, const InspectOptions& options,
           const Json& reading, FileResult& result) {
  const auto [format, mismatch] = identify(context.catalog(), input);
  result.format = format != nullptr ? format->name : "unknown";
  Json details;
  if (format == nullptr || !format->offers("validator")) {
    result.verdict = Verdict::unchecked;
    if (options.facts) {
      details.set("note", "No plugin can judge this format, so nothing is known of its structure.");
    }
  } else {
    PluginCall call(context, *format, input, reading);
    if (mismatch != nullptr) {
      call.findings().add(
          {.code = "format.mismatch",
           .message = fmt::format("the name says {}, and the first bytes say {}", format->name,
                                  mismatch->name),
           .help = "give the file the extension of what it holds, or export it again"});
    } else if (call.findings().total(Severity::error) == 0) {
      call.finish(load_table<assay_validator>(context.catalog(), *format, ASSAY_VALIDATOR_ID)
                      .validate(call.abi()));
    }
    if (options.facts) {
      details = call.facts();
    }
    conclude(context, *format, call, options, reading, result, details);
  }
  if (!details.is_null()) {
    result.validation_text = details.dump_bytes();
  }
}

std::string hashed(const JobContext& context, const Input& input, bool counts_as_progress) {
  constexpr size_t block_size = size_t{2} << 20U;
  Sha256 hash;
  for (size_t begin = 0; begin < input.bytes().size(); begin += block_size) {
    const std::string_view block = input.bytes().substr(begin, block_size);
    hash.add(block);
    input.release(begin, begin + block.size());
    context.progress(counts_as_progress ? block.size() : 0);
  }
  return hash.hex();
}

// Whether no validator will read it, so that only its hash can show progress.
bool is_only_hashed(const JobContext& context, const Input& input) {
  const auto [format, mismatch] = identify(context.catalog(), input);
  return format == nullptr || !format->offers("validator");
}

} // namespace

std::string sha256_of(const JobContext& context, const Input& input) {
  return hashed(context, input, false);
}

void require_allowed_size(const JobContext& context, const Input& input) {
  if (const uint64_t limit = context.policy()["limits.max_file_bytes"].count();
      limit > 0 && input.bytes().size() > limit) {
    refuse("{}: it has {} bytes, over the policy's limits.max_file_bytes of {}", input.name(),
           input.bytes().size(), limit);
  }
}

FileResult inspect(const JobContext& context, const Input& input, const InspectOptions& options,
                   const Json& reading) {
  FileResult result{input.name(), input.bytes().size(), input.status().modified_ns};
  require_allowed_size(context, input);
  parallel_for(
      options.hash ? 2 : 1,
      [&](uint64_t task, uint32_t) {
        if (task == 0 && !options.judges) {
          result.verdict = Verdict::unchecked;
        } else if (task == 0) {
          judge(context, input, options, reading, result);
        } else {
          result.sha256 = hashed(
              context, input,
              !options.judges || (result.size >= hashed_apart && is_only_hashed(context, input)));
        }
      },
      result.size >= hashed_apart ? 2 : 1);
  input.require_unchanged();
  return result;
}

} // namespace assay
