// Where the jobs of a comparison run: each on a worker, or all within one job that is on a worker.
#pragma once

#include "workers/job.hpp"

namespace assay {

class Control;
class Host;

class Runner {
public:
  virtual ~Runner() = default;

  virtual const Policy& policy() const = 0;
  virtual Message run(UntypedJob job, Message request) = 0;
  // For a job that takes two scratch files, in case its table outgrows the memory.
  virtual Message run_load(UntypedJob job, Message request) = 0;
  // Throws Error if the work must stop. Call it before passing over an Error that was caught.
  virtual void check() const = 0;
};

class HostRunner final : public Runner {
public:
  HostRunner(Host& host, Control& control) : host_(host), control_(control) {}

  const Policy& policy() const override;
  Message run(UntypedJob job, Message request) override;
  Message run_load(UntypedJob job, Message request) override;
  void check() const override;

private:
  Host& host_;
  Control& control_;
};

// It has no scratch files, so a load that fails here may work for a HostRunner: `check` throws.
class WorkerRunner final : public Runner {
public:
  explicit WorkerRunner(JobContext& context) : context_(context) {}

  const Policy& policy() const override { return context_.policy(); }
  Message run(UntypedJob job, Message request) override;
  Message run_load(UntypedJob job, Message request) override;
  void check() const override;

private:
  JobContext& context_;
  std::exception_ptr failure_;
};

} // namespace assay
