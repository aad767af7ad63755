#include "workers/job.hpp"

#include "base/paths.hpp"
#include "base/reads.hpp"
#include "masks/pseudonymizer.hpp"
#include "os/dialer.hpp"
#include "os/forking.hpp"
#include "os/process.hpp"
#include "os/sandbox.hpp"
#include "os/spill.hpp"
#include "os/system.hpp"
#include "policy/packs.hpp"

#include <map>

namespace assay {
namespace {

std::map<std::string_view, const JobBase*>& all_jobs() {
  static std::map<std::string_view, const JobBase*> jobs;
  return jobs;
}

void enter_sandbox(const JobContext& context, WorkerSetup& setup) {
  const bool forks = setup.role == WorkerRole::forking;
  const bool dials = setup.role == WorkerRole::server;
  std::vector<std::string> folders;
  if (forks) {
    os::prepare_to_fork();
  } else if (setup.role == WorkerRole::engine) {
    // DuckDB aborts unless it can read its share of the machine.
    folders = {engine_folder(), "/proc/self/cgroup", "/sys/fs/cgroup"};
  } else if (dials) {
    os::take_sockets_from(std::move(setup.dialer));
    folders = {context.connection().ca_file};
  } else {
    folders = context.gate().readable_folders();
    for (const Json& mapping : context.policy()["schemas"].items()) {
      folders.push_back(mapping["folder"].text());
    }
  }
  for (std::string& path : dials ? std::vector<std::string>() : pack_paths(context.policy())) {
    folders.push_back(std::move(path));
  }
  for (const Plugin& plugin : context.catalog().plugins()) {
    if (std::string folder = parent_path(plugin.path);
        folders.empty() || folders.back() != folder) {
      folders.push_back(std::move(folder));
    }
  }
  os::enter_sandbox(folders, context.policy()["limits.worker_memory_mb"].count() << 20U, forks,
                    setup.spill_folder, dials);
}

template <typename Body> std::pair<MessageKind, Message> attempt(const Mask& mask, Body&& body) {
  // A message may quote a name, a key or a value from a file.
  const auto describe = [&](const Error& error) {
    return encode(JobError{error.kind(), without_spans(mask, error.what())});
  };
  try {
    return {MessageKind::done, body()};
  } catch (const PluginFailure& failure) {
    return {MessageKind::failure, describe(failure)};
  } catch (const Error& error) {
    return {MessageKind::error, describe(error)};
  } catch (const std::bad_alloc&) {
    return {MessageKind::failure,
            describe(PluginFailure("the worker ran out of memory; the owner can raise "
                                   "limits.worker_memory_mb in the policy"))};
  } catch (const std::exception& error) {
    return {MessageKind::failure, describe(PluginFailure(error.what()))};
  }
}

} // namespace

std::string engine_folder() { return os::install_prefix() + "/lib/assay/duckdb"; }

JobContext::JobContext(const os::Channel& channel, WorkerSetup& setup)
    : channel_(channel), policy_(Policy::from_json(setup.policy)),
      catalog_(Catalog::from_json(setup.catalog)), gate_(policy_),
      mask_(policy_, std::move(setup.token_key)), settings_(policy_.plugin_settings()),
      max_findings_(policy_["limits.max_findings"].count()),
      heartbeat_page_(setup.heartbeat_page, sizeof(Heartbeat), os::Mapping::Use::share_writes),
      standard_input_(std::move(setup.standard_input)),
      spill_(std::make_shared<os::SpillFile>(std::move(setup.spill))),
      connection_(std::move(setup.connection)) {}

void JobContext::send(const Message& part) const {
  progress();
  if (!send_message(channel_, MessageKind::part, part, job_reads().take())) {
    fail("the host has gone");
  }
}

void JobContext::begin_item(uint64_t index) const {
  heartbeat().item = index;
  progress();
}

void JobContext::progress(uint64_t bytes) const {
  if (!advance(bytes)) {
    throw Error(Error::Kind::cancelled, "cancelled");
  }
}

bool JobContext::advance(uint64_t bytes) const {
  ++heartbeat().beats;
  heartbeat().bytes_done += bytes;
  return !heartbeat().stop;
}

JobBase::JobBase(std::string_view name) : name_(name) {
  if (!all_jobs().emplace(name, this).second) {
    throw std::logic_error(fmt::format("two jobs are named {}", name));
  }
}

const JobBase& JobBase::named(std::string_view name) { return *all_jobs().at(name); }

int run_worker() {
  const os::Channel channel = os::connect_to_parent();
  auto first = receive_message(channel);
  if (!first) {
    return 1;
  }
  auto setup = decode<WorkerSetup>(std::move(first->second));
  JobContext context(channel, setup);
  // A fork must not inherit it.
  setup.heartbeat_page = {};
  bool confined = false;
  while (auto request = receive_message(channel)) {
    const auto [kind, reply] = attempt(context.mask(), [&] {
      // Here, so that a sandbox that cannot be set up is the answer to the job.
      if (!confined) {
        enter_sandbox(context, setup);
        confined = true;
      }
      const JobBase& job = JobBase::named(request->second.job);
      return job.serve(context, std::move(request->second));
    });
    if (!send_message(channel, kind, reply, job_reads().take()) || kind == MessageKind::failure) {
      break;
    }
  }
  return 0;
}

} // namespace assay
