#include "mcp/http/sessions.hpp"

#include "base/text.hpp"
#include "os/writing.hpp"

#include <algorithm>

namespace assay::mcp {
namespace {

constexpr size_t max_sessions = 10'000;

} // namespace

std::string Sessions::open(const Peer& peer, std::string revision) {
  std::string id = to_hex(os::random_bytes(16));
  const std::lock_guard lock(mutex_);
  auto& own = open_[peer.key];
  if (own.size() >= max_sessions) {
    own.erase(
        std::ranges::min_element(own, {}, [](const auto& each) { return each.second.last_use; }));
  }
  own[id] = {std::move(revision), peer.caller.client, ++uses_};
  return id;
}

std::optional<Sessions::Session> Sessions::find(const Peer& peer) {
  const std::lock_guard lock(mutex_);
  auto& own = open_[peer.key];
  const auto found = own.find(peer.channel);
  if (found == own.end()) {
    return std::nullopt;
  }
  found->second.last_use = ++uses_;
  return found->second;
}

void Sessions::close(const Peer& peer) {
  const std::lock_guard lock(mutex_);
  open_[peer.key].erase(peer.channel);
}

} // namespace assay::mcp
