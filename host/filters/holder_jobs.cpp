#include "filters/holder_jobs.hpp"

#include "base/text.hpp"
#include "filters/reading.hpp"
#include "filters/tape.hpp"
#include "loader/library.hpp"
#include "os/system.hpp"

#include <assay/plugin.hpp>

namespace assay::filters {
namespace {

// A fork does not have the page through which a worker shows life.
class ForkEnvironment final : public PluginEnvironment {
public:
  explicit ForkEnvironment(const JobContext& context) : context_(context) {}

  const Catalog& catalog() const override { return context_.catalog(); }
  const Json& settings(std::string_view plugin) const override { return context_.settings(plugin); }
  size_t max_findings() const override { return context_.max_findings(); }
  bool may_read(const std::string&) const override { return false; }
  bool advance(uint64_t) const override { return true; }

private:
  const JobContext& context_;
};

// One call of the filter plugin.
struct FilterCall {
  FilterCall(const PluginEnvironment& environment, std::string_view script, std::string name)
      : language(*filter_language(environment.catalog())),
        table(load_table<assay_filter>(environment.catalog(), language, ASSAY_FILTER_ID)),
        input(Input::from_bytes(script, std::move(name))),
        call(environment, language, input, no_options) {}

  void run(decltype(assay_filter::run) step,
           const std::function<void(const assay_outcome&)>& accept) {
    auto deliver = [&](const assay_outcome* outcome) {
      return call.shield([&] { accept(*outcome); });
    };
    const assay_outcome_sink sink{sizeof sink, &deliver,
                                  [](void* state, const assay_outcome* outcome) {
                                    return (*static_cast<decltype(deliver)*>(state))(outcome);
                                  }};
    call.finish(step(call.abi(), &sink));
  }

  const Offering& language;
  const assay_filter& table;
  const Input input;
  const Json no_options;
  PluginCall call;
};

void prepare(const JobContext& context, std::string_view script) {
  FilterCall filter(context, script, "the filter");
  std::optional<Error> refusal;
  filter.run(filter.table.prepare, [&](const assay_outcome& outcome) {
    const std::string_view reason = sdk::view(outcome.text);
    refusal = outcome.kind == ASSAY_OUTCOME_REFUSED
                  ? Error(Error::Kind::refused,
                          fmt::format("the filter is refused at line {}: {}", outcome.line, reason))
                  : Error(Error::Kind::failed, fmt::format("the filter cannot be run: {}", reason));
  });
  if (refusal) {
    throw Error(*refusal);
  }
}

uint32_t document_flags(const Catalog& catalog, const std::string& type) {
  if (type == lines_type) {
    return ASSAY_DOCUMENT_IS_LIST;
  }
  const Json& details = find_named(catalog.formats(), type)->details;
  return (details["records"].is_true() ? ASSAY_DOCUMENT_IS_LIST : 0) |
         (details["repeats_keys"].is_true() ? ASSAY_DOCUMENT_GATHERS_KEYS : 0);
}

void run_in_fork(const JobContext& context, std::string_view script, const os::Channel& answer) {
  const ForkEnvironment environment(context);
  FilterCall filter(environment, script, "the filter");
  filter.run(filter.table.run, [&](const assay_outcome& outcome) {
    RunOutcome sent{outcome.kind, std::string(sdk::view(outcome.masked_field)), outcome.line, {}};
    if (const uint64_t cap = context.policy()["filters.output_mb"].count();
        outcome.text.size > cap << 20U) {
      sent.kind = ASSAY_OUTCOME_ERROR;
      sent.text = fmt::format("its result has {} bytes, and filters.output_mb allows {} MB; "
                              "return less, or have the owner raise that",
                              with_commas(outcome.text.size), cap);
    } else {
      sent.text = sdk::view(outcome.text);
    }
    send_message(answer, MessageKind::done, encode(sent));
    os::exit_now(0);
  });
}

Nothing check_script(JobContext& context, const std::string& script) {
  prepare(context, script);
  return {};
}

std::vector<Json> hold_document(JobContext& context, const HoldRequest& request) {
  TapeReader tape(context, request.tape.duplicate());
  prepare(context, request.script);
  FilterCall filter(context, "", request.path);
  auto fetch = [&](const assay_event** events, uint64_t* count) {
    return filter.call.shield([&] {
      const std::span<const assay_event> batch = tape.next();
      *events = batch.data();
      *count = batch.size();
    });
  };
  const assay_event_source source{sizeof source, document_flags(context.catalog(), request.type),
                                  &fetch,
                                  [](void* state, const assay_event** events, uint64_t* count) {
                                    return (*static_cast<decltype(fetch)*>(state))(events, count);
                                  }};
  filter.call.finish(filter.table.load(filter.call.abi(), &source));
  return as_warnings(filter.call.findings().located(filter.input));
}

os::Fork start_run(JobContext& context, const RunRequest& request) {
  prepare(context, request.script);
  const os::Channel answer(request.answer.duplicate());
  return os::fork_confined(answer, context.policy()["filters.memory_mb"].count() << 20U,
                           context.policy()["filters.timeout_ms"].integer(),
                           [&] { run_in_fork(context, request.script, answer); });
}

} // namespace

const Offering* filter_language(const Catalog& catalog) {
  const Offering* python = find_named(catalog.filters(), "python");
  return python != nullptr || catalog.filters().empty() ? python : &catalog.filters().front();
}

const Job<std::string, Nothing> check_script_job{"check_script", check_script};
const Job<HoldRequest, std::vector<Json>> hold_document_job{"hold_document", hold_document};
const Job<RunRequest, os::Fork> start_run_job{"start_run", start_run};

} // namespace assay::filters
