#include "conformance/trial.hpp"

#include "base/text.hpp"

#include <assay/plugin.hpp>

namespace assay::conformance {
namespace {

// The header asks for progress every few megabytes.
constexpr uint64_t most_silent_bytes = uint64_t{16} << 20U;

bool is_code(std::string_view code) {
  return code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == std::string::npos &&
         code.find('.') != std::string::npos && code.front() != '.' && code.back() != '.';
}

} // namespace

struct Trial::Services {
  static Trial& of(const assay_call* call) {
    return *reinterpret_cast<const Watched*>(call)->trial;
  }

  static void report(const assay_call* call, const assay_finding* finding) {
    Trial& trial = of(call);
    if (!trial.require(finding->size >= sizeof(assay_finding), "a finding's `size` is not set")) {
      return;
    }
    trial.require(finding->severity >= ASSAY_SEVERITY_ERROR &&
                      finding->severity <= ASSAY_SEVERITY_UNCHECKED,
                  "a finding's severity is unknown");
    trial.require(is_code(sdk::view(finding->code)),
                  "a finding's code is not of the form format.kind, in lower case");
    if (const std::string_view code = sdk::view(finding->code);
        trial.catalog_.plugin(trial.offering_.plugin).manifest.has("codes") &&
        !contains(trial.catalog_.declared_codes(), code)) {
      trial.require(false,
                    fmt::format("the code `{}` is not in the manifest's `codes`", printable(code)));
    }
    trial.require(finding->message.size > 0, "a finding has no message");
    trial.require(finding->offset == ASSAY_NO_OFFSET || finding->offset <= trial.input_size(),
                  "a finding's offset lies outside the input");
    trial.require_fit_to_show(finding->message, "a finding's message");
    trial.require_fit_to_show(finding->help, "a finding's help");
    trial.damage_ += finding->severity == ASSAY_SEVERITY_WARNING ? 0 : 1;
  }

  static void fail(const assay_call* call, assay_text reason) {
    const std::lock_guard lock(of(call).mutex_);
    of(call).failure_ = sdk::view(reason);
  }

  static assay_status progress(const assay_call* call, uint64_t begin, uint64_t end) {
    Trial& trial = of(call);
    trial.showed_life_ = true;
    if (trial.stop_ == Stop::cancelled) {
      trial.told_to_stop_ = true;
      return ASSAY_STOPPED;
    }
    return trial.call_.abi()->progress(call, begin, end);
  }
};

Trial::Trial(const PluginEnvironment& environment, const Offering& offering, const Input& input,
             Stop stop, char padding)
    : offering_(offering), catalog_(environment.catalog()),
      call_(environment, offering, input, no_reading_options_),
      bytes_(input.bytes(), std::string(ASSAY_INPUT_PADDING, padding)), watched_{*call_.abi(),
                                                                                 this},
      stop_(stop) {
  watched_.abi.bytes.data = bytes_.data();
  watched_.abi.report = Services::report;
  watched_.abi.fail = Services::fail;
  watched_.abi.progress = Services::progress;
}

bool Trial::require(bool holds, std::string_view fault) {
  if (!holds) {
    const std::lock_guard lock(mutex_);
    if (!contains(faults_, fault)) {
      faults_.emplace_back(fault);
    }
  }
  return holds;
}

void Trial::require_fit_to_show(assay_text text, std::string_view what) {
  if (!is_utf8(sdk::view(text))) {
    require(false, fmt::format("{} is not UTF-8", what));
  }
  if (sdk::view(text).find(canary) != std::string_view::npos) {
    require(false, fmt::format("{} quotes the input, which would get past masking", what));
  }
}

assay_status Trial::sink_status() {
  showed_life_ = true;
  if (stop_ != Stop::refused) {
    return ASSAY_OK;
  }
  told_to_stop_ = true;
  return ASSAY_STOPPED;
}

bool Trial::completed(std::string_view function, assay_status status) {
  if (status == (told_to_stop_ ? ASSAY_STOPPED : ASSAY_OK)) {
    return status == ASSAY_OK;
  }
  std::string fault = fmt::format("returned the unknown status {}", status);
  if (told_to_stop_) {
    fault = "was told to stop, and did not return ASSAY_STOPPED";
  } else if (status == ASSAY_STOPPED) {
    fault = "returned ASSAY_STOPPED, and nobody had told it to stop";
  } else if (status == ASSAY_FAILED) {
    fault = fmt::format("returned ASSAY_FAILED ({}); damage in the input must be a finding",
                        failure_.empty() ? "with no reason" : failure_);
  }
  return require(false, fmt::format("`{}` {}", function, fault));
}

std::vector<std::string> Trial::finish() {
  try {
    call_.finish(ASSAY_OK);
  } catch (const Error& error) {
    require(false, fmt::format("a fact is not JSON: {}", error.what()));
  }
  require(showed_life_ || found_damage() || input_size() < most_silent_bytes,
          "`progress` was never called, so a large input cannot be cancelled and counts as a hang");
  return faults_;
}

} // namespace assay::conformance
