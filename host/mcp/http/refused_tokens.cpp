#include "mcp/http/refused_tokens.hpp"

#include "base/clock.hpp"
#include "log/audit_log.hpp"
#include "workers/host.hpp"

namespace assay::mcp {
namespace {

constexpr uint64_t most_in_minute = 10;
constexpr int64_t minute_ms = 60'000;

} // namespace

RefusedTokens::~RefusedTokens() {
  if (unwritten_ > 0) {
    write("");
  }
}

void RefusedTokens::note(const std::string& address) {
  const std::lock_guard lock(mutex_);
  if (const int64_t now = monotonic_ms(); now >= minute_ends_ms_) {
    minute_ends_ms_ = now + minute_ms;
    in_minute_ = 0;
  }
  ++unwritten_;
  if (++in_minute_ <= most_in_minute) {
    write(address);
  }
}

void RefusedTokens::write(const std::string& address) {
  const Error refusal(Error::Kind::refused, "the token is missing or wrong");
  server_.roster()->own_host().state<AuditLog>().note(
      "(token)", Json::object({{"requests", std::exchange(unwritten_, 0)}}), {.address = address},
      &refusal);
}

} // namespace assay::mcp
