#include "mcp/http/listener.hpp"

#include "mcp/http/endpoint.hpp"
#include "os/stop_signal.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

constexpr int grace_ms = 3000;
// For telling the clients beyond the cap that the server is busy.
constexpr size_t doormen = 16;
constexpr size_t longest_queue = 256;

} // namespace

void serve_http(Server& server) {
  const Policy policy = server.roster()->own_host().policy();
  const Guard guard(policy, server.roster()->needs_token());
  const int stop = os::catch_stop_signals();
  os::Descriptor listener = os::listen_on(guard.address(), guard.port());
  server.announce(fmt::format("at {} (listening on {}, {})", guard.url(), guard.address(),
                              guard.needs_token() ? "token required" : "no token"));

  Endpoint endpoint(server, guard, policy["server.idle_ms"].integer());
  const size_t places = policy["server.max_connections"].count();
  Threads conversations(places, places);
  Threads refusals(doormen, longest_queue);
  while (auto accepted = os::Socket::accept(listener, stop)) {
    const auto socket = std::make_shared<const os::Socket>(std::move(*accepted));
    const auto task = [&](auto method) {
      return [&endpoint, &server, socket, method] {
        try {
          (endpoint.*method)(*socket);
        } catch (const std::exception& error) {
          server.log().write(Level::error, "dropped a connection: {}", error.what());
        }
      };
    };
    if (!conversations.post(task(&Endpoint::converse))) {
      refusals.post(task(&Endpoint::turn_away));
    }
  }
  listener = {};
  server.stop(grace_ms);
}

} // namespace assay::mcp
