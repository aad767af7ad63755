#include "check/batches.hpp"

#include "check/contracts.hpp"
#include "check/given_options.hpp"
#include "check/restating.hpp"
#include "os/folder_opener.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "servers/server.hpp"
#include "sources/server_sources.hpp"
#include "workers/host.hpp"
#include "workers/opening.hpp"

#include <algorithm>
#include <span>

namespace assay {
namespace {

using Batch = std::span<FileResult* const>;

// Large enough that messages cost little, and small enough that the cores end together.
constexpr size_t batch_files = 128;
constexpr uint64_t batch_bytes = uint64_t{2} << 20U;

struct BatchRequest {
  InspectOptions options;
  std::vector<std::string> paths;
};

// Fewer results than paths if it was asked to stop: the verdicts so far still count.
std::vector<FileResult> inspect_batch(JobContext& context, const BatchRequest& request) {
  const ReadingRules reading(context.policy(), request.options.arguments);
  os::FolderOpener neighbours;
  std::vector<FileResult> results;
  results.reserve(request.paths.size());
  for (const std::string& path : request.paths) {
    try {
      context.begin_item(results.size());
      const Json options = reading.for_file(path);
      Input input = path.starts_with('/') && !context.catalog().packing().archive_holding(path)
                        ? Input::from_file(path, neighbours.open_regular(path))
                        : open_stored(context, path);
      read_as(context, input, options["as"].text());
      results.push_back(inspect(context, input, request.options, options));
      results.back().path.clear(); // the host has it
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error& error) {
      if (!context.advance(0)) {
        break;
      }
      results.push_back({.path = {}, .verdict = Verdict::error, .reason = error.what()});
    }
  }
  return results;
}

const Job inspect_job{"inspect", inspect_batch};

void take_result(FileResult& file, FileResult&& result) {
  if (result.verdict == Verdict::error) {
    file.blame(result.reason);
  } else {
    result.path = std::move(file.path);
    file = std::move(result);
  }
}

void run_batch(Host& host, Control& control, Batch batch, const InspectOptions& options) {
  while (!batch.empty()) {
    BatchRequest request{options, {}};
    for (const FileResult* file : batch) {
      request.paths.push_back(file->path);
    }
    try {
      std::vector<FileResult> results = host.workers().run(inspect_job, request, control);
      const size_t done = std::min(results.size(), batch.size());
      for (size_t index = 0; index < done; ++index) {
        take_result(*batch[index], std::move(results[index]));
      }
      batch = batch.subspan(done);
    } catch (const WorkerFailure& failure) {
      const size_t culprit = std::min<size_t>(failure.item(), batch.size() - 1);
      batch[culprit]->blame(failure.what());
      run_batch(host, control, batch.first(culprit), options);
      batch = batch.subspan(culprit + 1);
    }
  }
}

// A server keeps the structure of its tables sound, so it only has to answer.
void inspect_server(Host& host, Control& control, FileResult& file) {
  const Source server = server_source(host, file.path).value();
  try {
    servers::Server(host, control, server.path).tables();
    file.verdict = Verdict::valid;
    file.format = server.type;
  } catch (const Error& error) {
    control.check();
    file.blame(without_subject(error.what(), server.path));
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
    require_unlocked_reading(host.policy(), files, options.arguments);
  }
  std::vector<FileResult*> waiting;
  for (FileResult& file : files) {
    if (file.is_server) {
      inspect_server(host, control, file);
    } else if (file.reason.empty()) {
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
  bool in_time = true;
  try {
    parallel_for(batches.size(), [&](uint64_t index, uint32_t) {
      run_batch(host, control, batches[index], options);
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
  if (!options.contracts) {
    return in_time;
  }
  require_options_apply(host, files, options.arguments);
  in_time = apply_contracts(host, control, files, options) && in_time;
  for (FileResult& file : files) {
    if (file.is_server && file.verdict == Verdict::valid && file.contract == Contract::none) {
      file.blame("no contract binds it; name a schema, or add a rule for it to the policy");
    }
  }
  warn_of_schemas_once(files);
  return in_time;
}

FileResult inspect_file(Host& host, Control& control, const std::string& path,
                        const Json& arguments, bool contracts) {
  std::vector<FileResult> files{{path, os::status_of(path).value_or(os::FileStatus{}).size}};
  files.front().is_server = server_source(host, path).has_value();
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
