#include "base/paths.hpp"
#include "base/text.hpp"
#include "baseline/baseline.hpp"
#include "baseline/statistics.hpp"
#include "check/scan.hpp"
#include "diff/path_diff.hpp"
#include "diff/row_diff.hpp"
#include "diff/runner.hpp"
#include "diff/table_set.hpp"
#include "os/parallel.hpp"
#include "tables/provider.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <span>

namespace assay::baseline {
namespace {

constexpr uint64_t largest_small_file = uint64_t{256} << 10U;
constexpr size_t batch_files = 32;

Json tables_of(const Runner& runner, const tables::TableFile& file, const Offering& format) {
  const TableSet tables(runner, file, format);
  Json outlines = Json::array();
  for (size_t index = 0; index < tables.names().size(); ++index) {
    const TableSet::Member member = tables.load(index);
    Json& outline = outlines.push(member.outline);
    if (!outline.has("error")) {
      outline.update(digest_rows(runner, member.table));
      outline.set("spelling", tables.spelling(member));
      add_statistics(runner, member.table, outline);
    }
  }
  return outlines;
}

// A valid file need not be readable in every way that its format offers.
template <typename Read> Json if_readable(const Runner& runner, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    runner.pass_over(error);
    return {};
  }
}

Json contents_of(const Runner& runner, const tables::TableFile& file, const Offering& format) {
  Json entry = Json::object();
  Json tables;
  if (tables::holds_tables(format)) {
    tables = if_readable(runner, [&] { return tables_of(runner, file, format); });
  }
  const bool has_tables = !tables.items().empty() && !tables.items().front().has("error");
  if (format.offers("reader") && !(has_tables && format.details["records"].is_true())) {
    if (Json digests =
            if_readable(runner, [&] { return digest_document(runner, file.path, file.reading); });
        !digests.is_null()) {
      entry.set("document", std::move(digests));
    }
  }
  if (!tables.is_null() && (has_tables || !entry.has("document"))) {
    entry.set("tables", std::move(tables));
  }
  return entry;
}

struct ContentsJob {
  struct File {
    std::string path;
    std::string format;
  };
  ReadingOptions reading;
  std::vector<File> files{};
};

Json::Array read_contents(JobContext& context, const ContentsJob& job) {
  Json::Array all;
  for (const ContentsJob::File& file : job.files) {
    context.progress();
    try {
      all.push_back(contents_of(Runner(context), {file.path, job.reading},
                                *find_named(context.catalog().formats(), file.format)));
    } catch (const PluginFailure&) {
      throw;
    } catch (const Error&) {
      all.emplace_back();
    }
  }
  return all;
}

const Job contents_job{"baseline contents", read_contents};

const Offering* format_to_read(const Host& host, const FileResult& file) {
  const Offering* format = find_named(host.catalog().formats(), file.format);
  return file.verdict == Verdict::valid ? format : nullptr;
}

void require_whole(const std::string& folder, const Scan& scan) {
  if (const Json errors = scan.errors(1); !errors.items().empty()) {
    fail("no baseline was saved, as it would lack {}: {}", errors.items().front()["path"].text(),
         errors.items().front()["error"].text());
  }
  if (!scan.coverage.truncation_reasons.empty()) {
    refuse("no baseline was saved, as the scan of {} was cut short by {}; raise that limit in the "
           "policy, or exclude what you do not need",
           folder, join(scan.coverage.truncation_reasons, ", "));
  }
}

} // namespace

std::vector<std::string> table_names(const Json& entry) {
  std::vector<std::string> names;
  for (const Json& table : entry["tables"].items()) {
    names.push_back(table["name"].text());
  }
  return names;
}

Walk walk_without(const Host& host, const Control& control, const std::string& folder,
                  const std::string& baseline_path) {
  if (os::status_of(folder).value_or(os::FileStatus{}).kind != os::FileKind::directory) {
    fail("{}: this is not a folder; a baseline records a folder", folder);
  }
  Walk walk = walk_folders(host, control, {folder}, {});
  std::erase_if(walk.files, [&](const Walk::File& file) { return file.path == baseline_path; });
  return walk;
}

Json::Array read_small_files(Host& host, Control& control, const std::vector<FileResult>& files,
                             const Json& reading) {
  std::vector<size_t> small;
  for (size_t index = 0; index < files.size(); ++index) {
    if (files[index].size <= largest_small_file && format_to_read(host, files[index]) != nullptr) {
      small.push_back(index);
    }
  }
  Json::Array contents(files.size());
  parallel_for((small.size() + batch_files - 1) / batch_files, [&](uint64_t number, uint32_t) {
    const size_t first = number * batch_files;
    const auto batch = std::span(small).subspan(first, std::min(batch_files, small.size() - first));
    ContentsJob job{ReadingOptions::from(reading)};
    for (const size_t index : batch) {
      job.files.push_back({files[index].path, files[index].format});
    }
    try {
      Json::Array read = host.workers().run(contents_job, job, control);
      for (size_t slot = 0; slot < batch.size(); ++slot) {
        contents[batch[slot]] = std::move(read.at(slot));
      }
    } catch (const Error&) {
      // Each is read again alone, which shows whose fault it was.
    }
  });
  return contents;
}

Json entry_of(Host& host, Control& control, const FileResult& file, std::string_view name,
              const Json& reading, Json contents) {
  Json entry = Json::object({{"path", name},
                             {"size", file.size},
                             {"sha256", file.sha256},
                             {"format", file.format},
                             {"verdict", verdict_name(file.verdict)}});
  const Offering* format = format_to_read(host, file);
  if (format == nullptr) {
    return entry;
  }
  const Runner runner(host, control);
  entry.update(contents.is_null()
                   ? contents_of(runner, {file.path, ReadingOptions::from(reading)}, *format)
                   : std::move(contents));
  if (const auto status = os::status_of(file.path);
      !status || status->size != file.size || status->modified_ns != file.modified_ns) {
    fail("{}: the file changed while it was read; try again when nothing is writing to it",
         file.path);
  }
  return entry;
}

Baseline record(Host& host, Control& control, const std::string& folder, Walk walk,
                const Json& reading) {
  Scan scan = scan_files(host, control, std::move(walk), {.arguments = reading});
  require_whole(folder, scan);
  std::sort(scan.files.begin(), scan.files.end(),
            [](const FileResult& left, const FileResult& right) { return left.path < right.path; });
  Baseline baseline{read_small_files(host, control, scan.files, reading), reading};
  parallel_for(scan.files.size(), [&](uint64_t index, uint32_t) {
    const FileResult& file = scan.files[index];
    baseline.files[index] =
        entry_of(host, control, file, path_below(folder, file.path).value_or(""), reading,
                 std::move(baseline.files[index]));
  });
  return baseline;
}

} // namespace assay::baseline
