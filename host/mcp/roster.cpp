#include "mcp/roster.hpp"

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "policy/clients.hpp"
#include "workers/host.hpp"

#include <algorithm>
#include <array>

namespace assay::mcp {
namespace {

constexpr size_t shortest_token = 16;
constexpr size_t longest_token = 4096;

bool is_token(std::string_view text) {
  return text.size() >= shortest_token &&
         std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

// Empty if there is none.
std::string own_token_hash(const Policy& policy) {
  const std::string& file = policy["server.token_file"].text();
  const auto text =
      file.empty() ? os::environment("ASSAY_TOKEN") : os::read_small_file(file, longest_token);
  if (text && !is_token(trim(*text))) {
    fail("{}: a bearer token is {} or more ASCII characters with no blank; make one with: openssl "
         "rand -hex 32",
         file.empty() ? "ASSAY_TOKEN" : file, shortest_token);
  }
  return text ? sha256_hex(trim(*text)) : "";
}

void require_same_server(const Policy& before, const Policy& now) {
  for (const Policy::Entry& entry : now.entries()) {
    if (is_within(entry.key, "server") && entry.value != before[entry.key] &&
        !contains({"server.clients", "server.token_file", "server.tools"}, entry.key)) {
      fail("{}: `{}` cannot change while the server runs; undo that, or restart the server",
           entry.origin, entry.key);
    }
  }
}

// All of a policy that bears on a call. Findings name a rule's line, and nothing else's.
Json terms_of(const Host& host) {
  Json terms = Json::object({{"catalog", host.catalog().to_json()}});
  for (Policy::Entry entry : host.policy().entries()) {
    for (Json& item : entry.value.items()) {
      if (entry.key != "files") {
        item.erase("origin");
      }
    }
    if (entry.key != "server.clients") {
      terms.set(entry.key, Json::array({entry.value, entry.origin == Policy::default_origin,
                                        entry.locked_by.empty()}));
    }
  }
  return terms;
}

bool may_write(const Gate& gate, const std::string& path) {
  return std::ranges::any_of(std::array{Access::repair, Access::output}, [&](Access access) {
    try {
      gate.resolve(path, access);
      return true;
    } catch (const Error&) {
      return false;
    }
  });
}

// A new client's policy file may be one that the old host does not protect.
bool can_stand_for(const Host& old, const Host& fresh) {
  return terms_of(old) == terms_of(fresh) &&
         std::ranges::none_of(fresh.policy().loaded_files(),
                              [&](const std::string& file) { return may_write(old.gate(), file); });
}

} // namespace

bool has_tokens(const Policy& policy) {
  return !own_token_hash(policy).empty() || !policy["server.clients"].items().empty();
}

Roster::Roster(const Hosts& hosts, const Roster* before) : own_host_(hosts.front()) {
  if (before != nullptr) {
    require_same_server(before->own_host().policy(), own_host_->policy());
  }
  if (own_host_->policy()["server.transport"] != "stdio") {
    seat_tokens(hosts);
  }
  // To revoke the last token must not let everyone in.
  needs_token_ = !seats_.empty() || (before != nullptr && before->needs_token_);
  if (!needs_token_) {
    seats_[""] = {"", own_host_};
  }
  for (auto& [key, seat] : seats_) {
    const Seat* old = before != nullptr ? before->seat_of(key) : nullptr;
    if (old != nullptr && can_stand_for(*old->host, *seat.host)) {
      seat.host = old->host;
    }
  }
}

void Roster::seat_tokens(const Hosts& hosts) {
  const std::string own_hash = own_token_hash(own_host_->policy());
  if (!own_hash.empty()) {
    seats_[own_hash] = {std::string(default_token_name), own_host_};
  }
  for (size_t index = 0; const Json& client : own_host_->policy()["server.clients"].items()) {
    const Seat seat{client["name"].text(), hosts.at(++index)};
    if (!seats_.emplace(ascii_lower(client["token_sha256"].text()), seat).second) {
      fail("{}: the token of `{}` is also the server's own, which has the whole policy; unset "
           "ASSAY_TOKEN or server.token_file, or give it another",
           client["origin"].text(), seat.token_name);
    }
  }
}

// Comparing hashes takes a time that says nothing of the token.
std::string Roster::key_of(std::string_view token) const {
  return needs_token_ && is_token(token) ? sha256_hex(token) : "";
}

const Roster::Seat* Roster::seat_of(const std::string& key) const {
  const auto found = seats_.find(key);
  return found != seats_.end() ? &found->second : nullptr;
}

} // namespace assay::mcp
