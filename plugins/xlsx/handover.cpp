#include "xlsx/handover.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <utility>

namespace assay::xlsx {
namespace {

std::mutex mutex;
std::optional<Handover> waiting;

} // namespace

ReadingKey key_of(const sdk::Call& call) {
  const std::string settings = fmt::format("{} {}", call.setting("read.header_row").value_or(""),
                                           call.count_setting("max_kept_bytes"));
  const XXH128_hash_t hash = XXH3_128bits_withSeed(call.bytes().data(), call.bytes().size(),
                                                   XXH3_64bits(settings.data(), settings.size()));
  return {hash.low64, hash.high64};
}

void hand_over(Handover parsed) {
  const std::lock_guard lock(mutex);
  waiting = std::move(parsed);
}

std::optional<Handover> take_over(const ReadingKey& key) {
  const std::lock_guard lock(mutex);
  std::optional<Handover> parsed = std::exchange(waiting, std::nullopt);
  return parsed && parsed->key == key ? std::move(parsed) : std::nullopt;
}

} // namespace assay::xlsx
