// Who may call, and under which policy. Each token has a Host of its own, and so its own gate,
// masks, workers, caches and filters: no call can reach what another token's calls have read.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace assay {
class Host;
class Policy;
} // namespace assay

namespace assay::mcp {

// The server's own, and then one for each of its policy's `server.clients`.
using Hosts = std::vector<std::shared_ptr<Host>>;

// Whether an HTTP server that starts with this policy needs a token. Throws Error for a bad one.
bool has_tokens(const Policy& policy);

class Roster {
public:
  struct Seat {
    std::string token_name;
    std::shared_ptr<Host> host;
  };

  // `before` is the roster in force, if any. A token whose policy has not changed keeps its host.
  // Throws Error.
  explicit Roster(const Hosts& hosts, const Roster* before = nullptr);

  Host& own_host() const { return *own_host_; }
  bool needs_token() const { return needs_token_; }
  // What a caller with this token is known by; empty if none is needed.
  std::string key_of(std::string_view token) const;
  // Null if it is not let in.
  const Seat* seat_of(const std::string& key) const;

private:
  void seat_tokens(const Hosts& hosts);

  std::shared_ptr<Host> own_host_;
  std::map<std::string, Seat> seats_;
  bool needs_token_ = false;
};

} // namespace assay::mcp
