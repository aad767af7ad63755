#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace assay::schema {

// A hash table for short names, which it compares without reading them again. It borrows them.
template <typename Item> class NameTable {
public:
  size_t size() const { return size_; }

  [[gnu::always_inline]] const Item* find(std::string_view name) const {
    if (size_ == 0) {
      return nullptr;
    }
    const Slot& slot = slots_[position(Key(name))];
    return slot.used ? &slot.item : nullptr;
  }

  template <typename Visit> void for_each_name(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.used) {
        visit(slot.key.name);
      }
    }
  }

  // Adds the name if it is new.
  Item& operator[](std::string_view name) {
    if (size_ * 3 >= slots_.size()) {
      grow();
    }
    const Key key(name);
    Slot& slot = slots_[position(key)];
    if (!slot.used) {
      slot = {key, Item{}, true};
      ++size_;
    }
    return slot.item;
  }

private:
  template <typename Word> static uint64_t load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }

  // Up to 16 bytes, `head` and `tail` hold the whole name.
  struct Key {
    Key() = default;
    [[gnu::always_inline]] explicit Key(std::string_view text) : name(text) {
      if (text.size() >= 8) {
        head = load<uint64_t>(text.data());
        tail = load<uint64_t>(text.end() - 8);
      } else if (text.size() >= 4) {
        head = load<uint32_t>(text.data());
        tail = load<uint32_t>(text.end() - 4);
      } else if (!text.empty()) {
        head = load<uint8_t>(text.data()) | load<uint8_t>(text.data() + text.size() / 2) << 8U;
        tail = load<uint8_t>(text.end() - 1);
      }
    }

    uint64_t hash() const {
      constexpr uint64_t mixer = 0x9E3779B97F4A7C15;
      uint64_t sum = head * mixer;
      for (size_t at = 8; at + 8 < name.size(); at += 8) {
        sum = (sum ^ sum >> 32U ^ load<uint64_t>(name.data() + at)) * mixer;
      }
      sum = (sum ^ sum >> 32U ^ tail) * mixer;
      return sum >> 32U ^ sum >> 48U;
    }

    bool operator==(const Key& other) const {
      return head == other.head && tail == other.tail && name.size() == other.name.size() &&
             (name.size() <= 16 || name == other.name);
    }

    std::string_view name;
    uint64_t head = 0;
    uint64_t tail = 0;
  };

  struct Slot {
    Key key;
    Item item{};
    bool used = false;
  };

  [[gnu::always_inline]] size_t position(const Key& key) const {
    size_t at = key.hash() & last_;
    while (slots_[at].used && !(slots_[at].key == key)) {
      at = (at + 1) & last_;
    }
    return at;
  }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 8 : slots_.size() * 2);
    old.swap(slots_);
    last_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.used) {
        slots_[position(slot.key)] = slot;
      }
    }
  }

  std::vector<Slot> slots_;
  size_t last_ = 0;
  size_t size_ = 0;
};

} // namespace assay::schema
