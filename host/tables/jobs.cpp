#include "tables/jobs.hpp"

#include "base/reads.hpp"
#include "tables/load.hpp"
#include "tables/provider.hpp"

#include <algorithm>
#include <list>

namespace assay::tables {
namespace {

struct LeftOpen {
  std::string key;
  std::unique_ptr<Provider> provider;
};

// The latest first.
std::list<LeftOpen>& left_open() {
  // Never destroyed: at exit, their plugins may be gone already.
  static auto* files = new std::list<LeftOpen>;
  return *files;
}

// Returns whether the provider is still of use.
bool outline_table(Provider& provider, uint32_t index, TableOutline& table) {
  try {
    table = provider.outline(index);
    return true;
  } catch (const PluginFailure&) {
    throw;
  } catch (const Error& error) {
    if (provider.tables().size() == 1 || error.kind() == Error::Kind::cancelled) {
      throw;
    }
    table = {.name = provider.tables()[index], .error = error.what()};
    return false;
  }
}

std::vector<TableOutline> outline(JobContext& context, const OutlineJob& job) {
  std::vector<TableOutline> tables;
  bool is_whole = false;
  while (!is_whole) {
    with_provider(context, job.file, job.state, [&](Provider& provider) {
      const std::string version = provider.version();
      if (!tables.empty() && tables.front().version != version) {
        fail_as_changed(job.file.path);
      }
      bool is_usable = true;
      while (is_usable && tables.size() < provider.tables().size()) {
        const auto index = static_cast<uint32_t>(tables.size());
        is_usable = outline_table(provider, index, tables.emplace_back());
        tables.back().version = version;
        if (provider.is_part(index)) {
          tables.back().kind = TableKind::view;
        }
        context.progress();
      }
      is_whole = tables.size() == provider.tables().size();
      return is_usable;
    });
  }
  return tables;
}

LoadedTable load(JobContext& context, const LoadJob& job) {
  const TableRequest& wanted = job.wanted;
  LoadedTable table;
  with_provider(context, wanted.file, job.state, [&](Provider& provider) {
    if (!wanted.version.empty() && wanted.version != provider.version()) {
      fail_as_changed(wanted.file.path);
    }
    table = load_table(context, provider, wanted, job.scratch);
    return job.is_scanned_again || provider.tables().size() > 1;
  });
  return table;
}

} // namespace

const Job<OutlineJob, std::vector<TableOutline>> outline_job{"table outline", outline};
const Job<LoadJob, LoadedTable> load_job{"table load", load};

os::FileVersion state_of(const TableFile& file) {
  // Nothing tells when a server's rows change, so they are never kept.
  if (file.is_server) {
    return {.identity = "", .is_settled = false};
  }
  os::FileVersion state;
  const auto add = [&](const std::string& path) {
    // A database's latest rows may be in a log beside it.
    for (const char* suffix : {"", "-wal"}) {
      const os::FileVersion part = os::current_version(path + suffix);
      state.identity += part.identity;
      state.is_settled = state.is_settled && part.is_settled;
    }
  };
  if (file.members.empty()) {
    add(file.path);
  }
  for (const Member& member : file.members) {
    add(member.path);
  }
  return state;
}

void with_provider(const JobContext& context, const TableFile& file, const os::FileVersion& state,
                   const std::function<bool(Provider&)>& use) {
  // Enough for a comparison, which goes to and fro between two files.
  constexpr size_t most_left_open = 2;
  std::list<LeftOpen>& files = left_open();
  LeftOpen open{encode(file).bytes + state.identity, nullptr};
  if (const auto found = std::ranges::find(files, open.key, &LeftOpen::key); found != files.end()) {
    open.provider = std::move(found->provider);
    files.erase(found);
    if (file.members.empty()) {
      job_reads().add(file.path);
    }
  } else {
    files.resize(std::min(files.size(), most_left_open - 1));
    open.provider = open_provider(context, file);
  }
  if (use(*open.provider) && state.is_settled) {
    files.push_front(std::move(open));
  }
}

void fail_as_changed(const std::string& path) {
  fail("{}: the file changed while it was read; try again when nothing is writing to it", path);
}

} // namespace assay::tables
