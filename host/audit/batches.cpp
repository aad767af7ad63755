#include "audit/batches.hpp"

#include "audit/contracts.hpp"
#include "os/neighbours.hpp"
#include "os/parallel.hpp"
#include "policy/reading.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace assay {
namespace {

using Batch = std::span<FileResult* const>;

// Large enough that messages cost little, and small enough that the cores end together.
constexpr size_t batch_files = 128;
constexpr uint64_t batch_bytes = uint64_t{2} << 20U;

// Paths and results travel as plain bytes: for a small file, JSON would cost as much as its check.
struct Packer {
  void operator()(const std::string& text) {
    (*this)(text.size());
    bytes += text;
  }
  template <typename Number> void operator()(Number number) {
    const auto wide = static_cast<uint64_t>(number);
    bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
  }

  std::string bytes;
};

struct Unpacker {
  void operator()(std::string& text) {
    size_t size = 0;
    (*this)(size);
    text = take(size);
  }
  template <typename Number> void operator()(Number& number) {
    uint64_t wide = 0;
    std::memcpy(&wide, take(sizeof wide).data(), sizeof wide);
    number = static_cast<Number>(wide);
  }
  std::string_view take(size_t size) {
    if (size > rest.size()) {
      fail("a worker's answer makes no sense; remove the plugin that was added last");
    }
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  std::string_view rest;
};

// The host knows the path already.
template <typename Carrier, typename Result> void carry(Carrier& carrier, Result& result) {
  carrier(result.size);
  carrier(result.modified_ns);
  carrier(result.verdict);
  carrier(result.has_findings);
  carrier(result.sha256);
  carrier(result.format);
  carrier(result.reason);
  carrier(result.validation_text);
  carrier(result.contract);
}

Message inspect_job(JobContext& context, Message request) {
  const auto options = InspectOptions::from_json(request.body);
  const ReadingRules reading(context.policy(), options.arguments);
  os::Neighbours neighbours;
  Packer results;
  std::string path;
  uint64_t index = 0;
  for (Unpacker paths{request.bytes}; !paths.rest.empty(); ++index) {
    paths(path);
    try {
      context.begin_item(index);
      const Input input = path.starts_with('/')
                              ? Input::from_file(path, neighbours.open_regular(path))
                              : context.open(path);
      const FileResult result = inspect(context, input, options, reading.for_file(path));
      carry(results, result);
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error& error) {
      // Asked to stop: the verdicts so far still count.
      if (!context.advance(0)) {
        break;
      }
      const FileResult failed{.path = {}, .verdict = Verdict::error, .reason = error.what()};
      carry(results, failed);
    }
  }
  return {.bytes = std::move(results.bytes)};
}

void run_batch(Host& host, Control& control, Batch batch, const Json& options) {
  while (!batch.empty()) {
    Packer paths;
    for (const FileResult* file : batch) {
      paths(file->path);
    }
    try {
      const Message reply =
          host.workers().run(inspect_job, {options, std::move(paths.bytes)}, control);
      for (Unpacker results{reply.bytes}; !results.rest.empty() && !batch.empty();
           batch = batch.subspan(1)) {
        FileResult& file = *batch.front();
        const uint64_t listed_size = file.size;
        carry(results, file);
        if (file.verdict == Verdict::error) {
          file.size = listed_size;
          file.blame(file.reason);
        }
      }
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
