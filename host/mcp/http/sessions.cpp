#include "mcp/http/sessions.hpp"

#include "base/text.hpp"
#include "os/writing.hpp"

#include <algorithm>

namespace assay::mcp {
namespace {

constexpr size_t max_sessions = 10'000;

} // namespace

std::string Sessions::open(std::string revision) {
  std::string id = to_hex(os::random_bytes(16));
  const std::lock_guard lock(mutex_);
  if (open_.size() >= max_sessions) {
    open_.erase(std::min_element(open_.begin(), open_.end(), [](const auto& a, const auto& b) {
      return a.second.last_use < b.second.last_use;
    }));
  }
  open_[id] = {std::move(revision), ++uses_};
  return id;
}

std::optional<std::string> Sessions::revision_of(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find(id);
  if (found == open_.end()) {
    return std::nullopt;
  }
  found->second.last_use = ++uses_;
  return found->second.revision;
}

void Sessions::close(const std::string& id) {
  const std::lock_guard lock(mutex_);
  open_.erase(id);
}

} // namespace assay::mcp
