#include "policy/clients.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

constexpr size_t longest_name = 64;
constexpr size_t hash_digits = 64;

void require_sense(const Json& clients) {
  std::set<std::string> names;
  std::set<std::string> hashes;
  for (const Json& client : clients.items()) {
    const std::string& name = client["name"].text();
    const std::string hash = ascii_lower(client["token_sha256"].text());
    try {
      require_client_name(name);
      if (hash.size() != hash_digits || hash.find_first_not_of("0123456789abcdef") < hash_digits) {
        fail("`token_sha256` must be 64 hex digits; make a token with: assay token {}", name);
      }
      if (!names.insert(ascii_lower(name)).second) {
        fail("two clients are named `{}`; rename one", name);
      }
      if (!hashes.insert(hash).second) {
        fail("two clients have this token; make another with: assay token {}", name);
      }
    } catch (const Error& error) {
      fail("{}: {}", client["origin"].text(), error.what());
    }
  }
}

} // namespace

void require_client_name(const std::string& name) {
  const auto is_plain = [](uint8_t byte) {
    return std::isalnum(byte) != 0 || byte == '.' || byte == '_' || byte == '-' || byte == '@';
  };
  if (name.empty() || name.size() > longest_name || !std::ranges::all_of(name, is_plain)) {
    fail("a client's name is 1 to {} ASCII letters, digits and . _ - @, such as finance",
         longest_name);
  }
  if (ascii_lower(name) == default_token_name) {
    fail("the name `{}` stands for the server's own token; choose another", name);
  }
}

std::vector<PolicyLayers> with_clients(PolicyLayers server) {
  const Json clients = server.entry("server.clients").value;
  require_sense(clients);
  std::vector<PolicyLayers> all(clients.items().size() + 1, server);
  for (size_t index = 1; index < all.size(); ++index) {
    all[index].narrow_for(clients.items()[index - 1]);
    server.protect(all[index].loaded_files());
  }
  for (PolicyLayers& layers : all) {
    layers.protect(server.loaded_files());
  }
  return all;
}

std::string client_of(const Policy& policy) {
  const auto found = std::ranges::find(policy.entries(), "client", &Policy::Entry::key);
  return found != policy.entries().end() ? found->value.text() : "";
}

} // namespace assay
