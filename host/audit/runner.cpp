#include "audit/runner.hpp"

#include "tables/workspace.hpp"
#include "workers/host.hpp"

namespace assay {

const Policy& HostRunner::policy() const { return host_.policy(); }

Message HostRunner::run(UntypedJob job, Message request) {
  return host_.workers().run(job, std::move(request), control_);
}

Message HostRunner::run_load(UntypedJob job, Message request) {
  tables::offer_scratch_file(request.files);
  tables::offer_scratch_file(request.files);
  return run(job, std::move(request));
}

void HostRunner::check() const { control_.check(); }

Message WorkerRunner::run(UntypedJob job, Message request) {
  try {
    return job(context_, std::move(request));
  } catch (const PluginFailure&) {
    failure_ = std::current_exception();
    throw;
  }
}

Message WorkerRunner::run_load(UntypedJob job, Message request) {
  try {
    return job(context_, std::move(request));
  } catch (const Error&) {
    failure_ = std::current_exception();
    throw;
  }
}

void WorkerRunner::check() const {
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  context_.progress();
}

} // namespace assay
