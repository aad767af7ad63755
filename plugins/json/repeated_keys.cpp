#include "json/repeated_keys.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <utility>

namespace assay::json {

void Repeats::report(const sdk::Call& call) const {
  keys.each([&](const char* at, uint64_t count) {
    call.warning({.code = "json.repeated-key",
                  .message = "this key is already in its object",
                  .help = "most programs keep only the last value: rename or remove one of the two",
                  .offset = offset_of(call, at),
                  .count = count});
  });
  crowded_objects.each([&](const char* at, uint64_t count) {
    call.warning({.code = "json.many-keys",
                  .message = fmt::format("this object has over {} keys, and repeats among the "
                                         "later ones were not looked for",
                                         call.count_setting("max_keys")),
                  .help = "raise plugins.json.max_keys in the policy",
                  .offset = offset_of(call, at),
                  .count = count});
  });
}

RepeatedKeys::RepeatedKeys(const sdk::Call& call)
    : call_(call), offset_mask_(std::bit_ceil(call.bytes().size()) - 1),
      room_(call.count_setting("max_keys")) {
  outer_.reserve(16);
  keys_.reserve(few / 2);
}

void RepeatedKeys::abandon() {
  while (!outer_.empty()) {
    close(nullptr, true);
  }
}

Quoted RepeatedKeys::quoted_at(const char* quote) const {
  const Stop stop = scan_string(call_, quote, text_end(call_));
  if (stop.failed()) {
    fail_as_changed();
  }
  return {quote, stop.at, stop.escaped};
}

bool RepeatedKeys::same_key(const char* left, const char* right) {
  return quoted_at(left).decoded(scratch_) == quoted_at(right).decoded(other_scratch_);
}

bool RepeatedKeys::settle(const char* quote, uint64_t hash) {
  if (outer_.empty()) {
    loose_keys.push_back(quote);
    return true;
  }
  if (keys_.size() < object_.full_at) {
    const auto first = keys_.begin() + static_cast<ptrdiff_t>(object_.full_at - few);
    const auto twin = std::find_if(first, keys_.end(), [&](Key key) { return key.hash == hash; });
    if (twin == keys_.end()) {
      return false;
    }
    if (same_key(twin->quote, quote)) {
      repeats.keys.add(quote);
      return true;
    }
  }
  // There are too many keys for the list, or the quick hash cannot tell them apart.
  if (!has_set()) {
    start_set();
  }
  add_to_set(entry_for(quote));
  return true;
}

void RepeatedKeys::start_set() {
  sets_.push_back({object_.begin, std::vector<uint64_t>(16)});
  for (size_t index = object_.full_at - few; index < keys_.size(); ++index) {
    add_to_set(entry_for(keys_[index].quote));
  }
  keys_.resize(object_.full_at);
}

size_t RepeatedKeys::home(const std::vector<uint64_t>& slots, uint64_t entry) const {
  return (entry & ~offset_mask_) >> std::countl_zero(slots.size() - 1);
}

uint64_t RepeatedKeys::entry_for(const char* quote) {
  const std::string_view text = quoted_at(quote).decoded(scratch_);
  // The seed differs from run to run, so that no file can be made to collide.
  const uint64_t hash =
      XXH3_64bits_withSeed(text.data(), text.size(), reinterpret_cast<uintptr_t>(this));
  return (hash & ~offset_mask_) | offset_of(call_, quote);
}

void RepeatedKeys::keys_at(std::span<const char* const> quotes) {
  for (; !quotes.empty() && !has_set(); quotes = quotes.subspan(1)) {
    key(quoted_at(quotes.front()));
  }
  // A large set misses the cache on every key, so several slots are fetched at once.
  std::array<uint64_t, 32> entries{};
  while (!quotes.empty()) {
    const size_t count = std::min(quotes.size(), entries.size());
    const std::vector<uint64_t>& slots = sets_.back().slots;
    for (size_t index = 0; index < count; ++index) {
      entries[index] = entry_for(quotes[index]);
      __builtin_prefetch(&slots[home(slots, entries[index])]);
    }
    for (const uint64_t entry : std::span(entries).first(count)) {
      add_to_set(entry);
    }
    quotes = quotes.subspan(count);
  }
}

void RepeatedKeys::add_to_set(uint64_t entry) {
  Set& set = sets_.back();
  const char* quote = call_.bytes().data() + (entry & offset_mask_);
  size_t index = home(set.slots, entry);
  for (; set.slots[index] != 0; index = (index + 1) & (set.slots.size() - 1)) {
    const uint64_t known = set.slots[index];
    if ((known ^ entry) <= offset_mask_ &&
        same_key(call_.bytes().data() + (known & offset_mask_), quote)) {
      repeats.keys.add(quote);
      return;
    }
  }
  // An object may always have a few, so that a crowded one does not starve those inside it.
  if (set.count >= few) {
    if (room_ <= few) {
      if (!std::exchange(set.crowded, true)) {
        repeats.crowded_objects.add(set.object);
      }
      return;
    }
    --room_;
  }
  set.slots[index] = entry;
  if (++set.count > set.slots.size() / 4 * 3) {
    grow(set);
  }
}

void RepeatedKeys::grow(Set& set) const {
  std::vector<uint64_t> slots(2 * set.slots.size());
  for (const uint64_t entry : set.slots) {
    if (entry != 0) {
      size_t index = home(slots, entry);
      while (slots[index] != 0) {
        index = (index + 1) & (slots.size() - 1);
      }
      slots[index] = entry;
    }
  }
  set.slots = std::move(slots);
}

void RepeatedKeys::drop_set() {
  if (has_set()) {
    room_ += std::max(sets_.back().count, few) - few;
    sets_.pop_back();
  }
}

} // namespace assay::json
