// The worker's side: a job is a function of the host's that runs inside the sandbox.
#pragma once

#include "loader/plugin_call.hpp"
#include "policy/connections.hpp"
#include "policy/gate.hpp"
#include "policy/mask.hpp"
#include "workers/codec.hpp"

#include <functional>

namespace assay {

// Only a reading worker has the roots and standard input. It and a server's have the token key.
enum class WorkerRole : uint8_t {
  reading,
  forking, // may call os::fork_confined
  engine,  // runs DuckDB, which shows no progress: it is stopped only by its caller's deadline
  server,  // reaches the server of one connection
};
constexpr WorkerRole last_of(WorkerRole) { return WorkerRole::server; }

// The first message to a worker.
struct WorkerSetup {
  WorkerRole role = WorkerRole::reading;
  Json policy{};
  Json catalog{};
  std::string token_key{};
  std::string spill_folder{};
  os::Descriptor heartbeat_page{};
  os::Descriptor standard_input{};
  os::Descriptor spill{}; // for what is unpacked
  std::optional<ServerConnection> connection{};
  os::Descriptor dialer{};
};

// Where DuckDB's library is installed.
std::string engine_folder();

// All that a job may use. It lasts as long as the worker.
class JobContext final : public PluginEnvironment {
public:
  JobContext(const os::Channel& channel, WorkerSetup& setup);

  const Policy& policy() const { return policy_; }
  const Gate& gate() const { return gate_; }
  const Mask& mask() const { return mask_; }
  // Only in a server's worker.
  const ServerConnection& connection() const { return connection_.value(); }

  // Opens a path that the host has resolved, or its standard input, and unpacks it if need be. `as`
  // is the reading option. Throws Error. The steps are in opening.hpp.
  Input open(const std::string& path, const std::string& as = {}) const;
  const os::Descriptor& standard_input() const { return standard_input_; }
  os::SpillFile& spill() const { return *spill_; }
  // Sends part of the answer ahead. Not from two threads at once.
  void send(const Message& part) const;
  template <typename Part> void send_part(const Part& part) const { send(encode(part)); }
  // Says which item of a batch is being worked on.
  void begin_item(uint64_t index) const;
  // As `advance`, but throws Error if the job should stop. A job that is silent counts as hung.
  void progress(uint64_t bytes = 0) const;

  const Catalog& catalog() const override { return catalog_; }
  const Json& settings(std::string_view plugin) const override { return settings_[plugin]; }
  size_t max_findings() const override { return max_findings_; }
  bool may_read(const std::string& path) const override { return gate_.may_read(path); }
  bool advance(uint64_t bytes) const override;

private:
  Heartbeat& heartbeat() const { return *reinterpret_cast<Heartbeat*>(heartbeat_page_.data()); }

  const os::Channel& channel_;
  Policy policy_;
  Catalog catalog_;
  Gate gate_;
  Mask mask_;
  Json settings_;
  size_t max_findings_;
  os::Mapping heartbeat_page_;
  os::Descriptor standard_input_;
  std::shared_ptr<os::SpillFile> spill_;
  std::optional<ServerConnection> connection_;
};

// What a worker knows of a job. Each is a constant, which a worker finds by its name.
class JobBase {
public:
  JobBase(const JobBase&) = delete;
  JobBase& operator=(const JobBase&) = delete;

  static const JobBase& named(std::string_view name);
  std::string_view name() const { return name_; }
  virtual Message serve(JobContext& context, Message request) const = 0;

protected:
  explicit JobBase(std::string_view name);
  ~JobBase() = default;

private:
  std::string_view name_;
};

// A function that runs in a worker, such as `const Job outline_job{"outline", outline};`. It may
// send any number of `Part`s ahead of its reply. An Error that it throws is thrown again in the
// host.
template <typename Request, typename Reply, typename Part = Nothing>
class Job final : public JobBase {
public:
  using Body = Reply (*)(JobContext& context, const Request& request);
  using Listener = std::function<void(Part part)>;

  Job(std::string_view name, Reply (*body)(JobContext&, const Request&))
      : JobBase(name), body_(body) {}

  // For a caller that is in a worker already.
  Reply operator()(JobContext& context, const Request& request) const {
    return body_(context, request);
  }
  Message serve(JobContext& context, Message request) const override {
    return encode(body_(context, decode<Request>(std::move(request))));
  }

private:
  Body body_;
};

// What a worker sends in place of a reply.
struct JobError {
  Error::Kind kind = Error::Kind::failed;
  std::string message{};
};
constexpr Error::Kind last_of(Error::Kind) { return Error::Kind::cancelled; }

constexpr const char* worker_argument = "--as-worker";
// The whole life of a worker process. Returns its exit status.
int run_worker();

} // namespace assay
