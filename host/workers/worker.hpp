// The host's side of one worker process.
#pragma once

#include "base/control.hpp"
#include "os/process.hpp"
#include "workers/job.hpp"

namespace assay {

namespace os {
class Dialer;
}

// A worker crashed, hung, ran out of memory or had a plugin give up.
class WorkerFailure : public Error {
public:
  WorkerFailure(const std::string& message, uint64_t item)
      : Error(Kind::failed, message), item_(item) {}
  // What the job last passed to `begin_item`.
  uint64_t item() const { return item_; }

private:
  uint64_t item_;
};

using PartListener = std::function<void(Message part)>;

// It loads its libraries, and then waits to be made a Worker.
using WorkerProcess = std::unique_ptr<os::Child>;
WorkerProcess start_worker_process();

// Whatever runs jobs: one worker, or the pool.
class JobRunner {
public:
  // Runs one job to its end. Throws what the job threw, WorkerFailure, or what `control` or
  // `on_part` throws; a job that does not heed a stop is killed.
  template <typename Request, typename Reply, typename Part>
  Reply run(const Job<Request, Reply, Part>& job, const std::type_identity_t<Request>& request,
            Control& control, const typename Job<Request, Reply, Part>::Listener& on_part = {}) {
    Message message = encode(request);
    message.job = job.name();
    return decode<Reply>(exchange(message, control, [&](Message part) {
      if (on_part) {
        on_part(decode<Part>(std::move(part)));
      }
    }));
  }

  virtual Message exchange(const Message& request, Control& control,
                           const PartListener& on_part) = 0;

protected:
  ~JobRunner() = default;
};

class Worker final : public JobRunner {
public:
  // `standard_input` may be closed. An engine may write in `spill_folder`, if it has one. A
  // server's worker needs its `connection`.
  Worker(WorkerProcess process, const Policy& policy, const Catalog& catalog,
         const os::Descriptor& standard_input, WorkerRole role,
         const std::string& spill_folder = "",
         const std::optional<ServerConnection>& connection = {});

  Message exchange(const Message& request, Control& control, const PartListener& on_part) override;

  bool is_usable() const { return usable_ && !process_->channel().wait(0); }

private:
  Heartbeat& heartbeat() const { return *reinterpret_cast<Heartbeat*>(heartbeat_page_.data()); }
  Message await_reply(Control& control, const PartListener& on_part);
  void await_message(Control& control);
  void wind_down();
  [[noreturn]] void fail_as_ended();

  std::shared_ptr<os::Dialer> dialer_;
  WorkerProcess process_;
  os::Mapping heartbeat_page_;
  int64_t stall_ms_;
  bool has_heartbeat_;
  bool usable_ = true;
  bool answered_at_once_ = false; // the last job
};

} // namespace assay
