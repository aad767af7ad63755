#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace assay::mcp {

// Legacy sessions. They tell apart the cancellations of clients, which all count ids from 0.
// Clients seldom end one, so the longest unused makes way for a new one. Any thread may use it.
class Sessions {
public:
  // Returns its id.
  std::string open(std::string revision);
  // Nothing if there is no such session.
  std::optional<std::string> revision_of(const std::string& id);
  void close(const std::string& id);

private:
  struct Session {
    std::string revision;
    uint64_t last_use;
  };

  std::mutex mutex_; // guards what follows
  std::map<std::string, Session> open_;
  uint64_t uses_ = 0;
};

} // namespace assay::mcp
