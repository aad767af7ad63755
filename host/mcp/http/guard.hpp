#pragma once

#include "mcp/http/wire.hpp"
#include "policy/policy.hpp"

namespace assay::mcp {

// Where the server listens, and under which names it may be called.
class Guard {
public:
  // Throws Error if the settings would let other machines in without a token.
  Guard(const Policy& policy, bool needs_token);

  const std::string& address() const { return address_; }
  uint16_t port() const { return port_; }
  // Of the endpoint, for a client on this machine.
  std::string url() const;
  bool needs_token() const { return needs_token_; }

  // Throws Refusal. It keeps out web pages, also those whose name leads to this machine.
  void check_names(const Wire& request) const;

private:
  bool allows(std::string_view authority) const;

  std::string address_;
  uint16_t port_;
  std::vector<std::string> names_;
  bool takes_any_host_;
  bool needs_token_;
};

} // namespace assay::mcp
