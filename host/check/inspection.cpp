#include "check/inspection.hpp"

#include "base/paths.hpp"
#include "base/sha256.hpp"
#include "check/excerpts.hpp"
#include "contracts/report.hpp"
#include "contracts/rules.hpp"
#include "loader/container.hpp"
#include "loader/library.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "workers/documents.hpp"
#include "workers/opening.hpp"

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

bool holds_data(const Offering* format) {
  return format != nullptr &&
         (format->offers("reader") || format->offers("source") || format->offers("database"));
}

bool is_bound(const contracts::Rules& rules, const std::string& path) {
  return std::ranges::any_of(rules.for_file(path),
                             [](const Json* rule) { return contracts::binds(*rule); });
}

// A finding about a member, with the severity that its own rules gave it, as one of its archive.
Finding as_finding_of_archive(const Json& finding, const std::string& member) {
  const std::string& severity = finding["severity"].text();
  return {.severity = severity == "error"     ? Severity::error
                      : severity == "warning" ? Severity::warning
                                              : Severity::unchecked,
          .code = finding["code"].text(),
          .message = finding["message"].text(),
          .help = finding["help"].text(),
          .line = finding["line"].count(),
          .column = finding["column"].count(),
          .member = finding.has("member") ? join_path(member, finding["member"].text()) : member,
          .page = finding["page"].count(),
          .count = std::max<uint64_t>(finding["count"].count(), 1)};
}

class Judge {
public:
  Judge(const JobContext& context, const InspectOptions& options, const Json& reading,
        FileResult& result)
      : context_(context), catalog_(context.catalog()), options_(options), reading_(reading),
        result_(result) {}

  void judge(const Input& stored) {
    if (const Offering* layer = layer_of(catalog_, stored)) {
      judge_layer(*layer, stored);
    } else {
      judge_content(stored, {});
    }
    if (!details_.is_null()) {
      result_.validation_text = details_.dump_bytes();
    }
  }

private:
  void judge_layer(const Offering& layer, const Input& stored) {
    PluginCall call(context_, layer, stored, reading_);
    const std::optional<Input> content = unpack_layer(context_, layer, call);
    const Offering* format = content ? identify(catalog_, *content).format : nullptr;
    if (format == nullptr || !format->offers("validator")) {
      finish(layer, call);
      return;
    }
    if (options_.facts) {
      details_ = call.facts();
      details_.set("compression", layer.name);
    }
    judge_content(*content, call.findings().located(stored));
  }

  void judge_content(const Input& input, std::vector<Finding> so_far) {
    const auto [format, mismatch] = identify(catalog_, input);
    if (format == nullptr || !format->offers("validator")) {
      result_.format = format != nullptr ? format->name : "unknown";
      result_.verdict = Verdict::unchecked;
      if (options_.facts) {
        details_.set("note",
                     "No plugin can judge this format, so nothing is known of its structure.");
      }
      return;
    }
    PluginCall call(context_, *format, input, reading_);
    for (Finding& finding : so_far) {
      call.findings().add(std::move(finding));
    }
    if (mismatch != nullptr) {
      call.findings().add(
          {.code = "format.mismatch",
           .message = fmt::format("the name says {}, and the first bytes say {}", format->name,
                                  mismatch->name),
           .help = "give the file the extension of what it holds, or export it again"});
    } else if (format->offers("container") && catalog_.packing().is_archive(input.name())) {
      judge_archive(*format, call);
    } else if (call.findings().total(Severity::error) == 0) {
      call.finish(
          load_table<assay_validator>(catalog_, *format, ASSAY_VALIDATOR_ID).validate(call.abi()));
    }
    finish(*format, call);
  }

  // Every member is unpacked, and the data files among them are judged.
  void judge_archive(const Offering& format, PluginCall& call) const {
    Json given = reading_arguments(options_.arguments);
    given.erase("as");
    const ReadingRules rules(context_.policy(), given);
    const contracts::Rules file_rules(context_.policy());
    const InspectOptions options{.contracts = options_.contracts};
    visit_container(catalog_, format, call, [&](const PackedFile& file) {
      const std::string name = file.name();
      FileResult result{join_path(call.input().name(), name)};
      const Json reading = rules.for_file(result.path);
      const std::string& as = reading["as"].text();
      const Offering* inner = as.empty()
                                  ? catalog_.format_for_name(catalog_.packing().without_layer(name))
                                  : &catalog_.format_called(as);
      if (name.empty() || !holds_data(inner) || is_housekeeping(name) ||
          context_.gate().hides(result.path)) {
        file.verify();
      } else if (std::optional<Input> member = file.unpack(context_.spill(), result.path)) {
        member->set_format(as);
        Judge(context_, options, reading, result).judge(*member);
        const Json validation = result.validation();
        for (const Json& finding : validation["findings"].items()) {
          call.findings().add(as_finding_of_archive(finding, name));
        }
        if (options_.contracts && is_bound(file_rules, result.path)) {
          call.findings().add(
              {.severity = Severity::unchecked,
               .code = "contract.not-applied",
               .message =
                   "a rule of the policy matches this file in the archive, and was not applied",
               .help = "check it by its path, as in `assay check drop.zip/orders.csv`",
               .member = name});
        }
      }
    });
  }

  void finish(const Offering& format, PluginCall& call) {
    result_.format = format.name;
    if (options_.facts && !call.facts().is_null()) {
      details_.update(call.facts());
    }
    conclude(context_, format, call, options_, reading_, result_, details_);
  }

  const JobContext& context_;
  const Catalog& catalog_;
  const InspectOptions& options_;
  const Json& reading_;
  FileResult& result_;
  Json details_;
};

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
  return hashed(context, input.stored(), false);
}

void require_allowed_size(const JobContext& context, const Input& input) {
  if (const uint64_t limit = context.policy()["limits.max_file_bytes"].count();
      limit > 0 && input.stored().bytes().size() > limit) {
    refuse("{}: it has {} bytes, over the policy's limits.max_file_bytes of {}", input.name(),
           input.stored().bytes().size(), limit);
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
          Judge(context, options, reading, result).judge(input);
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
