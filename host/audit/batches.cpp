#include "audit/batches.hpp"

#include "audit/contracts.hpp"
#include "base/parallel.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <span>

namespace assay {
namespace {

using Batch = std::span<FileResult* const>;

// Large enough that messages cost little, and small enough that the cores end together.
constexpr size_t batch_files = 128;
constexpr uint64_t batch_bytes = uint64_t{2} << 20U;

Message inspect_job(JobContext& context, Message request) {
  const auto options = InspectOptions::from_json(request.body["options"]);
  const ReadingRules reading(context.policy(), options.arguments);
  Json results = Json::array();
  for (const Json& path : request.body["paths"].items()) {
    try {
      context.begin_item(results.items().size());
      const Input input = context.open(path.text());
      results.push(inspect(context, input, options, reading.for_file(path.text())).pack());
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error& error) {
      // Asked to stop: the verdicts so far still count.
      if (!context.advance(0)) {
        break;
      }
      results.push(error.what());
    }
  }
  return {std::move(results)};
}

void run_batch(Host& host, Control& control, Batch batch, const Json& options) {
  while (!batch.empty()) {
    Json request = Json::object({{"options", options}});
    for (const FileResult* file : batch) {
      request.slot("paths").push(file->path);
    }
    try {
      const Json results = host.workers().run(inspect_job, {std::move(request)}, control).body;
      for (size_t index = 0; index < std::min(batch.size(), results.items().size()); ++index) {
        if (const Json& result = results.items().at(index); result.is_string()) {
          batch[index]->blame(result.text());
        } else {
          batch[index]->unpack(result);
        }
      }
      batch = batch.subspan(std::min(batch.size(), results.items().size()));
    } catch (const WorkerFailure& failure) {
      const size_t culprit = std::min<size_t>(failure.item(), batch.size() - 1);
      batch[culprit]->blame(failure.what());
      run_batch(host, control, batch.first(culprit), options);
      batch = batch.subspan(culprit + 1);
    }
  }
}

std::vector<Batch> cut_into_batches(const std::vector<FileResult*>& files) {
  std::vector<Batch> batches;
  for (size_t begin = 0, end = 0; begin < files.size(); begin = end) {
    for (uint64_t bytes = 0; end < files.size() && end - begin < batch_files && bytes < batch_bytes;
         ++end) {
      bytes += files[end]->size;
    }
    batches.emplace_back(&files[begin], end - begin);
  }
  return batches;
}

} // namespace

bool inspect_files(Host& host, Control& control, std::vector<FileResult>& files,
                   const InspectOptions& options) {
  if (options.contracts) {
    require_usable_contracts(host, control, options.arguments);
  }
  std::vector<FileResult*> waiting;
  for (FileResult& file : files) {
    if (file.reason.empty()) {
      waiting.push_back(&file);
      control.expect(file.size);
    }
  }
  // Large files go first, so that none is left running alone, unless a deadline may cut the work
  // short: then many verdicts are worth more than a few.
  std::stable_partition(waiting.begin(), waiting.end(), [&](const FileResult* file) {
    return (file->size >= batch_bytes) != host.serves_client();
  });
  const std::vector<Batch> batches = cut_into_batches(waiting);
  const Json packed_options = options.to_json();
  bool in_time = true;
  try {
    parallel_for(batches.size(), [&](uint64_t index, uint32_t) {
      run_batch(host, control, batches[index], packed_options);
    });
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::timeout) {
      throw;
    }
    in_time = false;
  }
  for (FileResult* file : waiting) {
    if (file->verdict == Verdict::skipped) {
      file->reason = "skipped_deadline";
    }
  }
  return (!options.contracts || apply_contracts(host, control, files, options)) && in_time;
}

FileResult inspect_file(Host& host, Control& control, const std::string& path,
                        const Json& arguments, bool contracts) {
  std::vector<FileResult> files{{path, os::status_of(path).value_or(os::FileStatus{}).size}};
  if (!inspect_files(
          host, control, files,
          {.facts = true, .excerpts = true, .contracts = contracts, .arguments = arguments})) {
    control.check();
  }
  if (files.front().verdict == Verdict::error) {
    fail("{}: {}", path, files.front().reason);
  }
  return std::move(files.front());
}

} // namespace assay
