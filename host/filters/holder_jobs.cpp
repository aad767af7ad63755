#include "filters/holder_jobs.hpp"

#include "base/text.hpp"
#include "filters/reading.hpp"
#include "filters/tape.hpp"
#include "loader/library.hpp"
#include "os/forking.hpp"
#include "os/system.hpp"

#include <assay/plugin.hpp>

namespace assay::filters {
namespace {

// A fork does not have the page through which a worker shows life.
class ForkSurroundings final : public Surroundings {
public:
  explicit ForkSurroundings(const JobContext& context) : context_(context) {}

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
  FilterCall(const Surroundings& surroundings, std::string_view script, std::string name)
      : language(*filter_language(surroundings.catalog())),
        table(load_table<assay_filter>(surroundings.catalog(), language, ASSAY_FILTER_ID)),
        input(Input::from_bytes(script, std::move(name))),
        call(surroundings, language, input, no_options) {}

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
  const ForkSurroundings surroundings(context);
  FilterCall filter(surroundings, script, "the filter");
  filter.run(filter.table.run, [&](const assay_outcome& outcome) {
    Message message{Json::object({{"kind", outcome.kind},
                                  {"masked_field", sdk::view(outcome.masked_field)},
                                  {"line", outcome.line}})};
    if (const uint64_t cap = context.policy()["filters.output_mb"].count();
        outcome.text.size > cap << 20U) {
      message.body.set("kind", ASSAY_OUTCOME_ERROR);
      message.bytes = fmt::format("its result has {} bytes, and filters.output_mb allows {} MB; "
                                  "return less, or have the owner raise that",
                                  with_commas(outcome.text.size), cap);
    } else {
      message.bytes = sdk::view(outcome.text);
    }
    send_message(answer, MessageKind::done, message);
    os::exit_now(0);
  });
}

} // namespace

const Offering* filter_language(const Catalog& catalog) {
  const Offering* python = find_named(catalog.filters(), "python");
  return python != nullptr || catalog.filters().empty() ? python : &catalog.filters().front();
}

Message check_script(JobContext& context, Message request) {
  const std::string script = std::move(request.bytes);
  prepare(context, script);
  return {};
}

Message hold_document(JobContext& context, Message request) {
  TapeReader tape(context, std::move(request.files.at(0)));
  prepare(context, request.bytes);
  FilterCall filter(context, "", request.body["path"].text());
  auto fetch = [&](const assay_event** events, uint64_t* count) {
    return filter.call.shield([&] {
      const std::span<const assay_event> batch = tape.next();
      *events = batch.data();
      *count = batch.size();
    });
  };
  const assay_event_source source{
      sizeof source, document_flags(context.catalog(), request.body["type"].text()), &fetch,
      [](void* state, const assay_event** events, uint64_t* count) {
        return (*static_cast<decltype(fetch)*>(state))(events, count);
      }};
  filter.call.finish(filter.table.load(filter.call.abi(), &source));
  Json warnings = Json::array();
  for (const Finding& finding : filter.call.findings().located(filter.input)) {
    warnings.push(finding.to_json());
  }
  return {Json::object({{"warnings", warnings}})};
}

Message start_run(JobContext& context, Message request) {
  prepare(context, request.bytes);
  const os::Channel answer(std::move(request.files.at(0)));
  os::Fork fork = os::fork_confined(answer, context.policy()["filters.memory_mb"].count() << 20U,
                                    context.policy()["filters.timeout_ms"].integer(),
                                    [&] { run_in_fork(context, request.bytes, answer); });
  Message reply{Json::object({{"pid", fork.pid}})};
  reply.files.push_back(std::move(fork.handle));
  return reply;
}

} // namespace assay::filters
