#pragma once

#include "mcp/server.hpp"

namespace assay::mcp {

// Puts refused tokens in the audit log, though never so many that a stranger could fill the disk.
// The rest are counted, in the next such entry or when the server stops. Any thread may use it.
class RefusedTokens {
public:
  explicit RefusedTokens(Server& server) : server_(server) {}
  RefusedTokens(const RefusedTokens&) = delete;
  RefusedTokens& operator=(const RefusedTokens&) = delete;
  ~RefusedTokens();

  void note(const std::string& address);

private:
  void write(const std::string& address);

  Server& server_;
  std::mutex mutex_; // guards what follows
  int64_t minute_ends_ms_ = 0;
  uint64_t in_minute_ = 0;
  uint64_t unwritten_ = 0;
};

} // namespace assay::mcp
