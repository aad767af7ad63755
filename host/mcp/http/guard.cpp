#include "mcp/http/guard.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace assay::mcp {
namespace {

constexpr uint16_t streamable_http_port = 8000;

std::string without_brackets(const std::string& name) {
  return name.starts_with('[') && name.ends_with(']') ? name.substr(1, name.size() - 2) : name;
}

std::string as_in_url(const std::string& address) {
  return address.find(':') == std::string::npos ? address : '[' + address + ']';
}

std::string_view without_port(std::string_view authority) {
  const size_t colon = authority.find_last_not_of("0123456789");
  return colon != std::string_view::npos && authority[colon] == ':' ? authority.substr(0, colon)
                                                                    : authority;
}

uint16_t port_of(const Policy& policy) {
  return policy.is_default("server.port") && policy["server.transport"] == "streamable-http"
             ? streamable_http_port
             : policy["server.port"].count();
}

} // namespace

Guard::Guard(const Policy& policy, bool needs_token)
    : address_(os::resolve_address(without_brackets(policy["server.host"].text()))),
      port_(port_of(policy)), names_{"localhost", "127.0.0.1", "[::1]", as_in_url(address_),
                                     ascii_lower(policy["server.host"].text())},
      needs_token_(needs_token) {
  const std::vector<std::string> allowed = policy["server.allowed_hosts"].strings();
  for (const std::string& name : allowed) {
    if (name.find('/') != std::string::npos || without_port(name) != name) {
      fail("server.allowed_hosts has `{}`; give a name alone, such as data.example.com", name);
    }
    names_.push_back(ascii_lower(name));
  }
  // The names by which other machines know this one cannot be guessed, and they need the token.
  takes_any_host_ = !os::is_loopback(address_) && allowed.empty();
  if (!needs_token && (takes_any_host_ || !allowed.empty())) {
    refuse(
        "{} would let other machines read your data, so it needs a bearer token; set ASSAY_TOKEN "
        "or --token-file (make one with: openssl rand -hex 32)",
        takes_any_host_ ? "listening on " + address_ : "server.allowed_hosts");
  }
}

std::string Guard::url() const {
  const bool is_every_address = address_ == "0.0.0.0" || address_ == "::";
  return fmt::format("http://{}:{}/mcp", is_every_address ? "localhost" : as_in_url(address_),
                     port_);
}

bool Guard::allows(std::string_view authority) const {
  return contains(names_, ascii_lower(without_port(authority)));
}

void Guard::check_names(const Wire& request) const {
  if (!takes_any_host_ && !allows(request.header("Host").value_or(""))) {
    throw Refusal(403, "this Host is not allowed; use localhost, or have the owner add the name to "
                       "server.allowed_hosts");
  }
  if (const auto origin = request.header("Origin")) {
    const bool is_web = origin->starts_with("http://") || origin->starts_with("https://");
    if (!is_web || !allows(origin->substr(origin->find("//") + 2))) {
      throw Refusal(403, "this Origin is not allowed; the owner can add its name to "
                         "server.allowed_hosts");
    }
  }
}

} // namespace assay::mcp
