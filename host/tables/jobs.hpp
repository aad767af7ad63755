// The jobs that outline and load tables. A worker keeps a file open between them, so that a
// workbook is opened once and not once for each sheet.
#pragma once

#include "os/file_version.hpp"
#include "tables/cache.hpp"
#include "tables/workspace.hpp"
#include "workers/job.hpp"

namespace assay::tables {

class Provider;

// Differs once any byte that the file's tables are read from may have changed.
os::FileVersion state_of(const TableFile& file);

struct OutlineJob {
  TableFile file;
  os::FileVersion state;
};
extern const Job<OutlineJob, std::vector<TableOutline>> outline_job;

struct LoadJob {
  TableRequest wanted;
  os::FileVersion state;
  Scratch scratch{};
  bool is_scanned_again = false; // the worker then keeps the file open, with its mask plan
};
// The table has one block. Its columns' warnings are not in its receipt yet.
extern const Job<LoadJob, LoadedTable> load_job;

// Calls `use` with the file's provider, which stays open if that returns true.
void with_provider(const JobContext& context, const TableFile& file, const os::FileVersion& state,
                   const std::function<bool(Provider&)>& use);

[[noreturn]] void fail_as_changed(const std::string& path);

} // namespace assay::tables
