#include "workers/worker.hpp"

#include "base/clock.hpp"
#include "os/dialer.hpp"
#include "os/spill.hpp"
#include "policy/state.hpp"

namespace assay {
namespace {

constexpr int poll_ms = 20;
// How long a job gets to heed a stop, so that its worker stays warm.
constexpr int grace_ms = 50;
// To stop a statement on a server takes a new connection.
constexpr int server_grace_ms = 3000;

} // namespace

WorkerProcess start_worker_process() { return std::make_unique<os::Child>(worker_argument); }

Worker::Worker(WorkerProcess process, const Policy& policy, const Catalog& catalog,
               const os::Descriptor& standard_input, WorkerRole role,
               const std::string& spill_folder, const std::optional<ServerConnection>& connection)
    : dialer_(connection ? std::make_shared<os::Dialer>(connection->host, connection->port)
                         : nullptr),
      process_(std::move(process)), stall_ms_(policy["limits.stall_ms"].integer()),
      has_heartbeat_(role != WorkerRole::engine) {
  const bool reads = role == WorkerRole::reading;
  const WorkerSetup setup{role,
                          policy.to_json(),
                          catalog.to_json(),
                          reads || connection ? load_token_key(policy) : "",
                          spill_folder,
                          os::memory_file(sizeof(Heartbeat)),
                          reads && standard_input ? standard_input.duplicate() : os::Descriptor(),
                          reads ? os::spill_descriptor() : os::Descriptor(),
                          connection,
                          dialer_ ? dialer_->take_far_end() : os::Descriptor()};
  heartbeat_page_ =
      os::Mapping(setup.heartbeat_page, sizeof(Heartbeat), os::Mapping::Use::share_writes);
  process_->channel().limit_waiting(stall_ms_);
  if (!send_message(process_->channel(), MessageKind::setup, encode(setup))) {
    fail_as_ended();
  }
}

Message Worker::exchange(const Message& request, Control& control, const PartListener& on_part) {
  control.check();
  usable_ = false;
  heartbeat().item = 0;
  heartbeat().stop = false;
  if (!send_message(process_->channel(), MessageKind::job, request)) {
    fail_as_ended();
  }
  try {
    return await_reply(control, on_part);
  } catch (...) {
    if (dialer_ && !usable_) {
      wind_down();
    }
    throw;
  }
}

// Killing the worker would leave its statement running on the server.
void Worker::wind_down() {
  heartbeat().stop = true;
  const int64_t deadline = monotonic_ms() + server_grace_ms;
  while (monotonic_ms() < deadline) {
    if (process_->channel().wait(poll_ms)) {
      const auto received = receive_message(process_->channel());
      if (!received || received->first != MessageKind::part) {
        return;
      }
    }
  }
}

Message Worker::await_reply(Control& control, const PartListener& on_part) {
  const int64_t sent_ms = monotonic_ms();
  if (answered_at_once_) {
    process_->channel().wait_awake();
  }
  for (;;) {
    await_message(control);
    answered_at_once_ = monotonic_ms() - sent_ms <= 1;
    auto received = receive_message(process_->channel());
    if (!received) {
      fail_as_ended();
    }
    auto& [kind, message] = *received;
    control.reads().add_taken(message.reads);
    if (kind == MessageKind::part) {
      control.check();
      if (on_part) {
        on_part(std::move(message));
      }
      continue;
    }
    usable_ = kind != MessageKind::failure;
    if (kind == MessageKind::done) {
      return std::move(message);
    }
    const auto error = decode<JobError>(std::move(message));
    if (!usable_) {
      throw WorkerFailure(error.message, heartbeat().item);
    }
    control.check();
    throw Error(error.kind, error.message);
  }
}

void Worker::await_message(Control& control) {
  uint64_t beats = heartbeat().beats;
  // Counted in polls, so that time spent suspended is not taken for a hang.
  int64_t silent_ms = 0;
  while (!process_->channel().wait(poll_ms)) {
    control.advance(heartbeat().bytes_done.exchange(0));
    if (control.should_stop()) {
      heartbeat().stop = true;
      if (process_->channel().wait(dialer_ ? server_grace_ms : grace_ms)) {
        return;
      }
      process_->stop();
      control.check();
    }
    const uint64_t beats_now = heartbeat().beats;
    silent_ms = std::exchange(beats, beats_now) == beats_now ? silent_ms + poll_ms : 0;
    if (has_heartbeat_ && silent_ms >= stall_ms_) {
      process_->stop();
      throw WorkerFailure(fmt::format("the worker hung: it made no progress for {} ms and was "
                                      "stopped; if the disk is just slow, raise limits.stall_ms",
                                      stall_ms_),
                          heartbeat().item);
    }
  }
  control.advance(heartbeat().bytes_done.exchange(0));
}

void Worker::fail_as_ended() {
  const auto reason = [](os::Child::End end) {
    switch (end) {
    case os::Child::End::lost_its_file:
      return "the file changed while it was read; try again when nothing is writing to it";
    case os::Child::End::killed:
      return "the worker was killed, perhaps for want of memory; try again";
    default:
      return "the worker crashed; report this file to the author of its format's plugin";
    }
  };
  usable_ = false;
  throw WorkerFailure(reason(process_->stop()), heartbeat().item);
}

} // namespace assay
