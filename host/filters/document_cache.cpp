#include "filters/document_cache.hpp"

#include "base/clock.hpp"
#include "filters/holder_jobs.hpp"
#include "os/file_version.hpp"
#include "os/forking.hpp"

#include <assay/filter.h>

#include <algorithm>
#include <future>

namespace assay::filters {
namespace {

constexpr int poll_ms = 20;

// The request keeps the only copy of its end, so that the other end sees when the job is over.
os::Descriptor hand_over(os::Channel&& end) {
  const os::Channel owned = std::move(end);
  return owned.descriptor().duplicate();
}

// One worker parses and masks while `holder` builds.
DocumentFacts stream_document(Host& host, Worker& holder, const std::string& script,
                              const Document& document, const std::vector<AliasedValue>& aliased,
                              Control& control) {
  auto ends = os::Channel::make_pair();
  auto reader = std::async(std::launch::async, [&] {
    return host.workers().run(read_document_job,
                              {document, aliased, hand_over(std::move(ends.first))}, control);
  });
  std::vector<Json> warnings;
  std::exception_ptr failure;
  try {
    warnings = holder.run(hold_document_job,
                          {script, document.path, document.type, hand_over(std::move(ends.second))},
                          control);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // The reader's failure comes first, as it makes the holder fail too.
  DocumentFacts facts = reader.get();
  if (failure && (facts.aliased.empty() || !aliased.empty())) {
    std::rethrow_exception(failure);
  }
  facts.warnings.insert(facts.warnings.end(), warnings.begin(), warnings.end());
  return facts;
}

RunOutcome await_outcome(const Policy& policy, const os::Channel& answer, const os::ForkWatch& fork,
                         Control& control) {
  const int64_t limit_ms = policy["filters.timeout_ms"].integer();
  while (!answer.wait(poll_ms)) {
    control.check();
    if (fork.cpu_ms() > limit_ms) {
      throw Error(Error::Kind::timeout,
                  fmt::format("the filter was stopped at its time limit of {} ms; look for an "
                              "endless loop, or have the owner raise filters.timeout_ms "
                              "(--filter-timeout-ms)",
                              limit_ms));
    }
  }
  // A megabyte more, for the rest of the outcome.
  auto received = receive_message(answer, (policy["filters.output_mb"].count() + 1) << 20U);
  if (!received) {
    fail("the filter ended without an answer; it may have run out of memory (filters.memory_mb) or "
         "nested its values too deeply");
  }
  return decode<RunOutcome>(std::move(received->second));
}

Outcome judge(const Mask& mask, RunOutcome outcome) {
  const std::string place = outcome.line > 0 ? fmt::format(" at line {}", outcome.line) : "";
  if (outcome.kind == ASSAY_OUTCOME_MASKED) {
    refuse("Refused: the filter computes on a masked value{}, and may only pass it along. {}{}",
           place, mask.explain(outcome.masked_field),
           mask.makes_tokens() ? ". SQL can count, group and join by tokens" : "");
  }
  if (outcome.kind != ASSAY_OUTCOME_TEXT) {
    fail("the filter failed{}: {}", place, outcome.text);
  }
  return {std::move(outcome.text), std::move(outcome.masked_field), {}};
}

} // namespace

struct DocumentCache::Holder {
  std::string key;
  os::FileVersion version;
  int64_t used_ms = 0; // guarded by DocumentCache::mutex_

  std::timed_mutex mutex; // guards what follows; it is not held while a fork runs
  std::unique_ptr<Worker> worker;
  DocumentFacts facts;
};

void DocumentCache::check(const std::string& script, Control& control) {
  std::unique_ptr<Worker> worker = take_empty_worker();
  const auto keep_worker = [&] {
    const std::lock_guard lock(mutex_);
    empty_worker_.swap(worker);
    checked_ms_ = monotonic_ms();
  };
  try {
    worker->run(check_script_job, script, control);
  } catch (const Error&) {
    keep_worker();
    throw;
  }
  keep_worker();
}

Outcome DocumentCache::run(const std::string& script, const Document& document, Control& control) {
  const std::shared_ptr<Holder> holder = holder_for(document);
  std::unique_lock lock(holder->mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(poll_ms))) {
    control.check();
  }
  const bool is_cached = holder->worker && holder->worker->is_usable();
  if (!is_cached) {
    load(*holder, script, document, control);
  }
  control.note_read(document.path);
  Json facts = Json::object(
      {{"masked_fields", holder->facts.masked_fields}, {"warnings", holder->facts.warnings}});
  if (!holder->facts.masked_fields.empty()) {
    facts.set("mask_mode", host_.policy()["mask.mode"]);
  }
  if (holder->facts.masked_spans > 0) {
    facts.set("masked_spans", holder->facts.masked_spans);
  }
  facts.set("cached", is_cached);

  auto [answer, their_end] = os::Channel::make_pair();
  // Stopping this brief job would cost the document, and every other run on it.
  Control unstoppable;
  const os::ForkWatch fork(
      holder->worker->run(start_run_job, {script, hand_over(std::move(their_end))}, unstoppable));
  lock.unlock();

  Outcome outcome = judge(host_.mask(), await_outcome(host_.policy(), answer, fork, control));
  outcome.facts = std::move(facts);
  return outcome;
}

void DocumentCache::drop_unused_since(int64_t time_ms) {
  const std::lock_guard lock(mutex_);
  std::erase_if(holders_, [&](const auto& holder) { return holder->used_ms < time_ms; });
  if (checked_ms_ < time_ms) {
    empty_worker_.reset();
  }
}

// One that is dropped here lives on until its runs have ended.
std::shared_ptr<DocumentCache::Holder> DocumentCache::holder_for(const Document& document) {
  const std::string key =
      Json::array({document.path, document.type, document.options}).dump_bytes();
  const os::FileVersion version = os::awaited_version(document.path);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Holder> holder;
  const auto known = std::find_if(holders_.begin(), holders_.end(),
                                  [&](const auto& each) { return each->key == key; });
  if (known != holders_.end()) {
    holder = *known;
    holders_.erase(known);
  }
  if (!holder || !holder->version.still_holds_for(document.path)) {
    holder = std::make_shared<Holder>();
    holder->key = key;
    holder->version = version;
  }
  holder->used_ms = monotonic_ms();
  holders_.push_back(holder);
  if (holders_.size() > host_.policy()["filters.cached_files"].count()) {
    holders_.erase(holders_.begin());
  }
  return holder;
}

std::unique_ptr<Worker> DocumentCache::take_empty_worker() {
  const std::lock_guard lock(mutex_);
  return empty_worker_ && empty_worker_->is_usable()
             ? std::move(empty_worker_)
             : host_.workers().start_worker(WorkerRole::forking);
}

void DocumentCache::load(Holder& holder, const std::string& script, const Document& document,
                         Control& control) {
  control.expect(os::status_of(document.path).value_or(os::FileStatus{}).size);
  std::unique_ptr<Worker> worker = take_empty_worker();
  holder.facts = stream_document(host_, *worker, script, document, {}, control);
  if (!holder.facts.aliased.empty()) {
    worker = take_empty_worker();
    holder.facts = stream_document(host_, *worker, script, document, holder.facts.aliased, control);
  }
  holder.worker = std::move(worker);
}

} // namespace assay::filters
