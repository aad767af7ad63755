#pragma once

#include "mcp/http/wire.hpp"
#include "policy/policy.hpp"

namespace assay::mcp {

// Where the server listens, and whom it lets in.
class Guard {
public:
  // Throws Error if the settings would let other machines in without a token.
  explicit Guard(const Policy& policy);

  const std::string& address() const { return address_; }
  uint16_t port() const { return port_; }
  // Of the endpoint, for a client on this machine.
  std::string url() const;
  bool needs_token() const { return !token_hash_.empty(); }

  // Both throw Refusal. The first keeps out web pages, also those whose name leads to this machine.
  void check_names(const Wire& request) const;
  void check_token(const Wire& request) const;

private:
  bool allows(std::string_view authority) const;

  std::string address_;
  uint16_t port_;
  std::vector<std::string> names_;
  bool takes_any_host_;
  std::string token_hash_;
};

} // namespace assay::mcp
