#pragma once

#include "workers/worker.hpp"

#include <condition_variable>
#include <set>

namespace assay {

// Workers, started when first needed and kept warm. Any thread may use it.
class WorkerPool final : public JobRunner {
public:
  // `first_process` may be null.
  WorkerPool(const Policy& policy, const Catalog& catalog, const Gate& gate,
             os::Descriptor standard_input, WorkerProcess first_process,
             WorkerRole role = WorkerRole::reading);
  WorkerPool(const Policy& policy, const Catalog& catalog, ServerConnection connection);

  // On the next free worker.
  Message exchange(const Message& request, Control& control, const PartListener& on_part) override;

  // A worker outside the pool, for a caller that keeps state in it.
  std::unique_ptr<Worker> start_worker(WorkerRole role = WorkerRole::reading);
  // Differs once a root has been replaced by another folder, which older workers cannot read.
  std::string generation() const;
  const os::Descriptor& standard_input() const { return standard_input_; }

private:
  std::unique_ptr<Worker> take(Control& control, const std::string& kind,
                               const std::string& generation);
  void give_back(std::unique_ptr<Worker> worker, const std::string& kind,
                 const std::string& generation);

  const Policy& policy_;
  const Catalog& catalog_;
  WorkerRole role_;
  std::optional<ServerConnection> connection_;
  std::vector<std::string> watched_folders_;
  os::Descriptor standard_input_;

  std::mutex mutex_; // guards what follows
  std::condition_variable freed_;
  WorkerProcess first_process_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::string idle_generation_;
  std::multiset<std::string> running_; // the kind of each job that has a worker
};

} // namespace assay
