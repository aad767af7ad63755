// Where the jobs of a comparison run: each on a worker, or all within one job that is on a worker.
#pragma once

#include "tables/workspace.hpp"
#include "workers/host.hpp"

namespace assay {

class Runner {
public:
  Runner(Host& host, Control& control) : host_(&host), control_(&control) {}
  explicit Runner(JobContext& context) : context_(&context) {}

  template <typename Request, typename Reply>
  Reply run(const Job<Request, Reply>& job, const std::type_identity_t<Request>& request) const {
    return host_ != nullptr ? host_->workers().run(job, request, *control_)
                            : job(*context_, request);
  }
  // A worker has none to give.
  tables::Scratch scratch() const {
    return host_ != nullptr ? tables::Scratch::make() : tables::Scratch{};
  }
  // Call it in the handler of an Error that is to be passed over. It throws if the work must stop:
  // within a worker, also if the job might succeed on a worker of its own.
  void pass_over(const Error& error) const {
    if (host_ != nullptr) {
      control_->check();
    } else if (dynamic_cast<const PluginFailure*>(&error) != nullptr ||
               dynamic_cast<const tables::NoScratchFile*>(&error) != nullptr) {
      throw;
    } else {
      context_->progress();
    }
  }

private:
  Host* host_ = nullptr;
  Control* control_ = nullptr;
  JobContext* context_ = nullptr;
};

} // namespace assay
