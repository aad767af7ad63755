#pragma once

#include "base/error.hpp"
#include "base/json.hpp"
#include "log/caller.hpp"
#include "os/file.hpp"

#include <mutex>

namespace assay {

class Host;

// One line for each call. A call is noted before it runs, so that one whose process is killed is
// logged, as `interrupted`, by the next process that uses the log. Any thread may use it.
class AuditLog {
public:
  // Holds the note of one running call. Its lock shows that the call's process lives.
  struct Slot {
    std::string path;
    os::Descriptor file;
  };
  struct Started {
    Json entry;
    int64_t at_ns = 0;
    Slot slot{};
  };

  explicit AuditLog(const Host& host);
  AuditLog(const AuditLog&) = delete;
  AuditLog& operator=(const AuditLog&) = delete;
  ~AuditLog();

  // Both throw Error if the log cannot be written. `error` is null for success, and `reads` is
  // from `Reads::take`.
  Started start(std::string_view tool, Json arguments, const Caller& caller);
  void finish(Started call, const Json& rows, const Error* error, std::string_view reads);
  // For what is no call of a tool, or is turned away in any case: a failure to log is passed over.
  void note(std::string_view event, Json arguments, const Caller& caller, const Error* error);

private:
  Slot take_slot();
  void log_interrupted_calls(const std::string& folder) const;

  bool enabled_;
  std::string path_;
  uint64_t rotate_bytes_;
  std::mutex mutex_; // guards `free_slots_`
  std::vector<Slot> free_slots_;
};

} // namespace assay
