#include "policy/state.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "os/writing.hpp"
#include "policy/clients.hpp"
#include "policy/mask.hpp"

#include <atomic>

namespace assay {
namespace {

constexpr size_t shortest_key = 16;
constexpr size_t longest_key = 4096;

std::string placed(const Policy& policy, std::string_view key, std::string_view usual_name) {
  const std::string& named = policy[key].text();
  return os::settled_path(named.empty() ? join_path(os::state_directory(), usual_name) : named);
}

std::string stored_key(const Policy& policy) {
  const std::string path = token_key_path(policy);
  if (policy["mask.key_file"].text().empty() && !os::status_of(path)) {
    static const std::string fresh = to_hex(os::random_bytes(32));
    static std::atomic<bool> is_unwritable = false;
    try {
      if (!is_unwritable) {
        os::write_file(path, fresh + '\n', false, 0600);
      }
    } catch (const Error&) {
      is_unwritable = true;
    }
    if (is_unwritable) {
      return fresh;
    }
  }
  // A final newline, which editors add and drop, must not change every token.
  const std::string stored = os::read_small_file(path, longest_key);
  const std::string_view key = trim(stored);
  if (key.size() < shortest_key) {
    fail("{}: a token key needs at least {} bytes; make one with: openssl rand -hex 32", path,
         shortest_key);
  }
  return std::string(key);
}

} // namespace

std::string audit_log_path(const Policy& policy) {
  return placed(policy, "audit.path", "audit.jsonl");
}

std::string token_key_path(const Policy& policy) {
  return placed(policy, "mask.key_file", "token.key");
}

std::string load_token_key(const Policy& policy) {
  if (policy["mask.mode"].text() != "token" || Mask(policy).empty()) {
    return "";
  }
  // Else a client that sees a value beside its token could read that token in another's results.
  const std::string client = client_of(policy);
  return client.empty() ? stored_key(policy) : sha256_hex(client + ':' + stored_key(policy));
}

} // namespace assay
