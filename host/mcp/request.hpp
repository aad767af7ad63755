// JSON-RPC messages, and what the two eras of MCP demand of them.
#pragma once

#include "base/json.hpp"

#include <stdexcept>

namespace assay::mcp {

constexpr std::string_view modern_revision = "2026-07-28";
// The only one with batches.
constexpr std::string_view batch_revision = "2025-03-26";
// Oldest first.
const std::vector<std::string>& legacy_revisions();

// The `_meta` key io.modelcontextprotocol/<name>.
std::string meta_key(std::string_view name);

class RpcError : public std::runtime_error {
public:
  enum Code {
    bad_json = -32700,
    bad_request = -32600,
    unknown_method = -32601,
    bad_params = -32602,
    internal = -32603,
    header_mismatch = -32020,
    unserved_version = -32022,
  };

  RpcError(Code code, const std::string& message, Json data = {})
      : std::runtime_error(message), code_(code), data_(std::move(data)) {}
  // The request was not started, and may be sent again.
  static RpcError busy(std::string_view cause);
  static RpcError too_large(uint64_t max_megabytes);

  // A null `id` is left out.
  Json response(const Json& id) const;

private:
  Code code_;
  Json data_;
};

// Throws RpcError.
Json parse_message(std::string_view text);
// The message's id if it is one that can be echoed, else null.
Json readable_id(const Json& message);
// Whether a client sent this as an answer, which gets none.
bool is_response(const Json& message);
bool is_modern_message(const Json& message);

struct Request {
  // Throws RpcError for a bad envelope.
  explicit Request(Json message);

  bool is_notification() const { return id.is_null(); }
  const Json& meta(std::string_view name) const { return params["_meta"][meta_key(name)]; }

  // The checks of a modern request, in their order. Both throw RpcError.
  void require_modern_meta() const;
  void require_served_version() const;

  Json id;
  std::string method;
  Json params;
  bool is_modern = false;
};

Json notification(std::string_view method, Json params);

} // namespace assay::mcp
