// What the cache asks of workers. Both requests have `path`, `reading` and the file's `version`.
#pragma once

#include "workers/job.hpp"

namespace assay::tables {

// Gives [{name columns[{name masked}] error?}]. With `load_follows`, the file stays open for it.
Message outline_job(JobContext& context, Message request);

// Takes `table`, `columns` (null for all), `with_places`, `as_written`, `unmasked`, `row_limit`,
// and two scratch files. Gives a block, and {width rows truncated columns places? receipt facts
// size spilled}.
Message load_job(JobContext& context, Message request);

[[noreturn]] void fail_as_changed(const std::string& path);

} // namespace assay::tables
