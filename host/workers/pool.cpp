#include "workers/pool.hpp"

#include "os/parallel.hpp"

namespace assay {
namespace {

// Past this, a job gets a worker only if none of its kind has one: a quick call never waits behind
// slow queries.
size_t max_workers() { return 2 * core_count() + 2; }

} // namespace

WorkerPool::WorkerPool(const Policy& policy, const Catalog& catalog, const Gate& gate,
                       os::Descriptor standard_input, WorkerProcess first_process, WorkerRole role)
    : policy_(policy), catalog_(catalog), role_(role), standard_input_(std::move(standard_input)),
      first_process_(std::move(first_process)) {
  if (policy.audience() == Audience::client && role == WorkerRole::reading) {
    watched_folders_ = gate.readable_folders();
  }
}

WorkerPool::WorkerPool(const Policy& policy, const Catalog& catalog, ServerConnection connection)
    : policy_(policy), catalog_(catalog), role_(WorkerRole::server),
      connection_(std::move(connection)) {}

Message WorkerPool::exchange(const Message& request, Control& control,
                             const PartListener& on_part) {
  struct Lease {
    ~Lease() { pool.give_back(std::move(worker), kind, generation); }
    WorkerPool& pool;
    const std::string& kind;
    const std::string& generation;
    std::unique_ptr<Worker> worker;
  };
  const std::string current = generation();
  const std::string& kind = request.job;
  Lease lease{*this, kind, current, take(control, kind, current)};
  if (!lease.worker || !lease.worker->is_usable()) {
    lease.worker = start_worker(role_);
  }
  return lease.worker->exchange(request, control, on_part);
}

std::unique_ptr<Worker> WorkerPool::start_worker(WorkerRole role) {
  std::unique_lock lock(mutex_);
  WorkerProcess process = std::move(first_process_);
  lock.unlock();
  return std::make_unique<Worker>(process ? std::move(process) : start_worker_process(), policy_,
                                  catalog_, standard_input_, role, "", connection_);
}

std::string WorkerPool::generation() const {
  std::string inodes;
  for (const std::string& folder : watched_folders_) {
    inodes += std::to_string(os::status_of(folder).value_or(os::FileStatus{}).inode) + ' ';
  }
  return inodes;
}

// Null if the caller is to start one.
std::unique_ptr<Worker> WorkerPool::take(Control& control, const std::string& kind,
                                         const std::string& generation) {
  std::unique_lock lock(mutex_);
  while (running_.size() >= max_workers() && running_.contains(kind)) {
    freed_.wait_for(lock, std::chrono::milliseconds(20));
    control.check();
  }
  running_.insert(kind);
  if (std::exchange(idle_generation_, generation) != generation) {
    idle_.clear();
  }
  if (idle_.empty()) {
    return nullptr;
  }
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void WorkerPool::give_back(std::unique_ptr<Worker> worker, const std::string& kind,
                           const std::string& generation) {
  const bool usable = worker && worker->is_usable();
  const std::lock_guard lock(mutex_);
  if (usable && generation == idle_generation_) {
    idle_.push_back(std::move(worker));
  }
  running_.erase(running_.find(kind));
  freed_.notify_all();
}

} // namespace assay
