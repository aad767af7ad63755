#include "filters/registry.hpp"

#include "base/clock.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "os/writing.hpp"

#include <algorithm>

namespace assay::filters {
namespace {

constexpr size_t most_filters = 10000;
// A document is kept this long after its last run, or for a filter's life if that is shorter.
constexpr int64_t longest_idle_seconds = 600;

std::string random_uuid() {
  std::string bytes = os::random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  std::string uuid = to_hex(bytes);
  for (const size_t place : {8, 13, 18, 23}) {
    uuid.insert(place, 1, '-');
  }
  return uuid;
}

} // namespace

Registry::Registry(Host& host)
    : policy_(host.policy()), holders_(host),
      cleaner_([this](const std::stop_token& stop) { clean_up_until(stop); }) {}

Filter Registry::add(const std::string& script, Control& control) {
  holders_.check(script, control);
  drop_expired();
  const int64_t expires_ns =
      os::now_ns() + policy_["filters.ttl_seconds"].integer() * 1'000'000'000;
  const Filter filter{random_uuid(), script, os::utc_time(expires_ns, true), expires_ns};
  const std::lock_guard lock(mutex_);
  if (filters_.size() >= most_filters) {
    fail(
        "{} filters are registered, which is the most; run one of those, or wait until some expire",
        with_commas(most_filters));
  }
  return filters_.emplace(filter.id, filter).first->second;
}

Filter Registry::find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = filters_.find(id);
  if (found == filters_.end() || found->second.expires_ns <= os::now_ns()) {
    fail("the filter `{}` is unknown or has expired; call register_filter for a new id",
         cut_to_bytes(id, 100));
  }
  return found->second;
}

void Registry::drop_expired() {
  const std::lock_guard lock(mutex_);
  std::erase_if(filters_,
                [now = os::now_ns()](const auto& entry) { return entry.second.expires_ns <= now; });
}

void Registry::clean_up_until(const std::stop_token& stop) {
  const std::chrono::duration<double> interval(
      std::clamp(policy_["filters.cleanup_interval_seconds"].real(), 0.01, 86400.0));
  const int64_t idle_ms =
      std::min(policy_["filters.ttl_seconds"].integer(), longest_idle_seconds) * 1000;
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    drop_expired();
    holders_.drop_unused_since(monotonic_ms() - idle_ms);
  }
}

} // namespace assay::filters
