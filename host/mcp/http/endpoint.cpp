#include "mcp/http/endpoint.hpp"

#include "base/text.hpp"
#include "mcp/http/exchange.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

constexpr std::string_view session_header = "Mcp-Session-Id";
// So small a body is always taken, as it may be the cancellation that makes room.
constexpr size_t small_body = 64U << 10U;
constexpr uint64_t largest_bodies_at_once = 2;
constexpr int64_t patience_when_busy_ms = 1000;

// One request's share of the memory for bodies, held until it is answered.
class Claim {
public:
  Claim(std::atomic<uint64_t>& held, uint64_t budget) : held_(held), budget_(budget) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { held_ -= size_; }

  void grow_to(uint64_t size) {
    if (size > small_body && (held_ += size - std::exchange(size_, size)) > budget_) {
      throw Refusal(503, RpcError::busy("other large requests are in progress"));
    }
  }

private:
  std::atomic<uint64_t>& held_;
  uint64_t budget_;
  uint64_t size_ = 0;
};

} // namespace

Endpoint::Endpoint(Server& server, const Guard& guard, int64_t idle_ms)
    : server_(server), guard_(guard), idle_ms_(idle_ms), refused_tokens_(server) {}

uint64_t Endpoint::largest_request_mb() const {
  return server_.roster()->own_host().policy()["limits.request_mb"].count();
}

void Endpoint::converse(const os::Socket& socket) {
  Wire wire(socket, idle_ms_, largest_request_mb());
  for (;;) {
    try {
      if (!wire.next_request()) {
        return;
      }
      route(wire);
    } catch (const Refusal& refusal) {
      // Clients probe with requests that get 400, 404 or 405 in the normal course of things.
      const bool is_routine =
          refusal.status == 400 || refusal.status == 404 || refusal.status == 405;
      server_.log().write(is_routine ? Level::debug : Level::warn, "refused a request with {}: {}",
                          refusal.status, refusal.body["error"]["message"].text());
      wire.respond(refusal.status, refusal.body, refusal.headers);
    }
  }
}

void Endpoint::turn_away(const os::Socket& socket) const {
  server_.log().write(Level::warn, "turned a client away: server.max_connections is reached");
  Wire wire(socket, patience_when_busy_ms, largest_request_mb());
  try {
    wire.next_request();
  } catch (const Refusal&) {
    // The answer is the same.
  }
  wire.respond(
      503, RpcError::busy("too many clients are connected (server.max_connections)").response({}));
}

void Endpoint::route(Wire& wire) {
  guard_.check_names(wire);
  const std::string method = wire.method();
  if (wire.path() == "/health") {
    if (method != "GET" && method != "HEAD") {
      throw Refusal(405, "/health takes GET", {{"Allow", "GET, HEAD"}});
    }
    wire.respond(200, Json::object({{"status", "ok"}, {"service", "assay"}}));
    return;
  }
  if (wire.path() != "/mcp" && wire.path() != "/mcp/") {
    throw Refusal(404, "there is no such path; the MCP endpoint is /mcp");
  }
  auto [peer, max_megabytes] = admit(wire);
  if (method == "POST") {
    post(wire, std::move(peer), max_megabytes);
  } else if (const auto session = wire.header(session_header);
             method == "DELETE" && session && !is_modern(wire, {})) {
    join_session(peer, *session, {});
    sessions_.close(peer);
    server_.cancel(peer, {});
    wire.respond(200, {});
  } else {
    throw Refusal(405, "/mcp takes POST", {{"Allow", "POST"}});
  }
}

std::pair<Peer, uint64_t> Endpoint::admit(const Wire& wire) {
  constexpr std::string_view scheme = "bearer ";
  const std::string given = wire.header("Authorization").value_or("");
  const std::shared_ptr<const Roster> roster = server_.roster();
  const std::string key = roster->key_of(ascii_lower(given).starts_with(scheme)
                                             ? trim(std::string_view(given).substr(scheme.size()))
                                             : "");
  const Roster::Seat* seat = roster->seat_of(key);
  if (seat == nullptr) {
    refused_tokens_.note(wire.socket().address());
    throw Refusal(401, "the token is missing or wrong; send the header Authorization: Bearer TOKEN",
                  {{"WWW-Authenticate", R"(Bearer realm="assay")"}});
  }
  // Without a session nobody can name this request's channel, and so nobody can cancel it.
  return {{key,
           fmt::format("post {}", ++posts_),
           {.token = seat->token_name, .address = wire.socket().address()}},
          seat->host->policy()["limits.request_mb"].count()};
}

void Endpoint::post(Wire& wire, Peer peer, uint64_t max_megabytes) {
  const Accepted accepted = accepted_forms(wire);
  Claim claim(held_bytes_, largest_bodies_at_once * largest_request_mb() << 20U);
  const auto grown = [&](size_t size) {
    if (size > max_megabytes << 20U) {
      throw Refusal(413, RpcError::too_large(max_megabytes));
    }
    claim.grow_to(size);
  };
  try {
    Json message = parse_message(wire.read_body(grown));
    std::string revision(modern_revision);
    try {
      if (is_modern(wire, message)) {
        check_modern_headers(wire, message);
      } else if (const auto session = wire.header(session_header);
                 session && message["method"] != "initialize") {
        revision =
            legacy_revision(wire, message, join_session(peer, *session, readable_id(message)));
      } else {
        revision = legacy_revision(wire, message, std::string(batch_revision));
      }
    } catch (const Refusal& refusal) {
      server_.log_rejected(peer, message["method"].text(), message["params"],
                           refusal.body["error"]["message"].text());
      throw;
    }
    Exchange(server_, sessions_, wire, accepted, peer, revision).run(std::move(message));
  } catch (const RpcError& error) {
    throw Refusal(400, error);
  }
}

std::string Endpoint::join_session(Peer& peer, const std::string& id, const Json& request_id) {
  peer.channel = id;
  if (auto session = sessions_.find(peer)) {
    peer.caller.client = std::move(session->client);
    return std::move(session->revision);
  }
  throw Refusal(
      404,
      RpcError(RpcError::bad_request, "this session is unknown or over; send initialize again"),
      request_id);
}

} // namespace assay::mcp
