#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace assay {

// Notes of what was read, on their way to the audit log. Any thread may use it.
class Reads {
public:
  // `source` is a file's real path or a connection's name.
  void add(std::string_view source, std::string_view table = {});
  // Adds what another's `take` gave.
  void add_taken(std::string_view notes);
  // The notes so far, which it forgets: each source and each table, followed by a NUL.
  std::string take();

private:
  std::mutex mutex_;
  std::string notes_;
};

// In a worker, what the present job has read. Each message to the host carries it along.
Reads& job_reads();

} // namespace assay
