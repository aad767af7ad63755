#pragma once

#include "json/parser.hpp"
#include "json/places.hpp"

#include <array>
#include <span>

namespace assay::json {

struct Repeats {
  Places keys;
  Places crowded_objects; // those with keys past `max_keys`

  void merge(const Repeats& other) {
    keys.merge(other.keys);
    crowded_objects.merge(other.crowded_objects);
  }
  void report(const sdk::Call& call) const;
};

// Finds keys that their object already has, comparing them as decoded.
class RepeatedKeys : public Listener {
public:
  explicit RepeatedKeys(const sdk::Call& call);

  void open(const char* bracket, bool is_object) {
    if (is_object) {
      outer_.push_back(object_);
      object_ = {bracket, keys_.size() + few};
    }
  }

  void close(const char* /*bracket*/, bool is_object) {
    if (is_object) {
      if (keys_.size() == object_.full_at) [[unlikely]] {
        drop_set();
      }
      keys_.erase(keys_.begin() + static_cast<ptrdiff_t>(object_.full_at - few), keys_.end());
      object_ = outer_.back();
      outer_.pop_back();
    }
  }

  [[gnu::always_inline]] void key(Quoted key) {
    const uint64_t hash = quick_hash(key.decoded(scratch_));
    // Only this object and those inside it leave a stamp at or past its start.
    const char*& stamp = stamps_[hash >> (64 - stamp_bits)];
    if (stamp >= object_.begin || keys_.size() == object_.full_at) [[unlikely]] {
      if (settle(key.begin, hash)) {
        return;
      }
    }
    stamp = object_.begin;
    keys_.emplace_back(hash, key.begin);
  }

  // Takes the keys that start at these quotes, which were parsed elsewhere.
  void keys_at(std::span<const char* const> quotes);

  // Forgets the objects that a failed parse left open.
  void abandon();

  Repeats repeats;
  // The keys met outside any object, when parsing began in the middle of one.
  std::vector<const char*> loose_keys;

private:
  // An object's first keys are searched in a list; past these, it gets a hash set.
  static constexpr size_t few = 128;
  static constexpr unsigned stamp_bits = 11;

  struct Object {
    const char* begin = nullptr;
    size_t full_at = 0;
  };
  struct Key {
    Key(uint64_t quick = 0, const char* at = nullptr) : hash(quick), quote(at) {}

    uint64_t hash;
    const char* quote;
  };
  // Open addressing. A slot has a key's offset in its low bits and its hash in the others.
  struct Set {
    const char* object;
    std::vector<uint64_t> slots;
    size_t count = 0;
    bool crowded = false;
  };

  // Reads only the length and both ends.
  static uint64_t quick_hash(std::string_view text) {
    const size_t width = std::min(text.size(), sizeof(uint64_t));
    uint64_t head = 0;
    uint64_t tail = 0;
    std::memcpy(&head, text.data(), sizeof head);
    std::memcpy(&tail, text.data() + text.size() - width, sizeof tail);
    const uint64_t mask = (uint64_t{1} << (4 * width) << (4 * width)) - 1;
    return ((head & mask) + std::rotl(tail & mask, 29) + text.size()) * 0x9E3779B97F4A7C15U;
  }

  Quoted quoted_at(const char* quote) const;
  bool same_key(const char* left, const char* right);
  // Deals with a key that may be a repeat. False if it is new and belongs in the list.
  bool settle(const char* quote, uint64_t hash);
  void start_set();
  bool has_set() const { return !sets_.empty() && sets_.back().object == object_.begin; }
  uint64_t entry_for(const char* quote);
  void add_to_set(uint64_t entry);
  size_t home(const std::vector<uint64_t>& slots, uint64_t entry) const;
  void grow(Set& set) const;
  void drop_set();

  const sdk::Call& call_;
  uint64_t offset_mask_;
  uint64_t room_; // for keys in sets
  Object object_;
  std::vector<Object> outer_;
  std::vector<Key> keys_;
  std::vector<Set> sets_;
  std::string scratch_;
  std::string other_scratch_;
  std::array<const char*, size_t{1} << stamp_bits> stamps_{};
};

} // namespace assay::json
