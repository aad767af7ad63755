#pragma once

#include "workers/pool.hpp"

namespace assay {

// What every call in this process shares. Any thread may use it.
class Host {
public:
  Host(Policy policy, Catalog catalog, os::Descriptor standard_input, WorkerProcess first_process)
      : policy_(std::move(policy)), catalog_(std::move(catalog)), gate_(policy_), mask_(policy_),
        workers_(policy_, catalog_, gate_, std::move(standard_input), std::move(first_process)) {}

  const Policy& policy() const { return policy_; }
  const Catalog& catalog() const { return catalog_; }
  const Gate& gate() const { return gate_; }
  const Mask& mask() const { return mask_; }
  WorkerPool& workers() { return workers_; }

  // The caps on rows, bytes and time are for clients alone.
  bool serves_client() const { return policy_.audience() == Audience::client; }

  // The one `State`, such as a cache, made from this host on first use. It does its own locking.
  template <typename State> State& state() {
    static const char kind = 0;
    const std::lock_guard lock(mutex_);
    for (const auto& [known, stored] : states_) {
      if (known == &kind) {
        return *static_cast<State*>(stored.get());
      }
    }
    const auto made = std::make_shared<State>(*this);
    states_.emplace_back(&kind, made);
    return *made;
  }

private:
  Policy policy_;
  Catalog catalog_;
  Gate gate_;
  Mask mask_;
  WorkerPool workers_;

  std::recursive_mutex mutex_; // guards what follows
  std::vector<std::pair<const void*, std::shared_ptr<void>>> states_;
};

} // namespace assay
