#pragma once

#include "json/tokens.hpp"

#include <deque>
#include <unordered_map>
#include <vector>

namespace assay::json {

// The keys of a table's records, numbered in the order that they were added.
class Columns {
public:
  static constexpr uint32_t none = UINT32_MAX;

  Columns() = default;
  Columns(Columns&&) = default;
  Columns& operator=(Columns&&) = default;

  size_t size() const { return names_.size(); }
  const std::deque<std::string>& names() const { return names_; }

  uint32_t find(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? none : found->second;
  }

  uint32_t add(std::string_view name) {
    const auto number = static_cast<uint32_t>(size());
    numbers_.emplace(names_.emplace_back(name), number);
    return number;
  }

private:
  std::deque<std::string> names_; // a deque, as `numbers_` points into it
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

// Finds a key's column without hashing when it follows the same key as it did last time.
class KeyMatcher {
public:
  void start_record() { previous_ = 0; }

  // look_up(name) gives the column of a key that was not expected, or Columns::none.
  template <typename LookUp> [[gnu::always_inline]] uint32_t match(Quoted key, LookUp&& look_up) {
    if (followers_[previous_].spelling != key.inside()) [[unlikely]] {
      const uint32_t column = look_up(key.decoded(scratch_));
      if (column == Columns::none) {
        return column;
      }
      followers_.resize(std::max<size_t>(followers_.size(), column + 2));
      followers_[previous_] = {std::string(key.inside()), column};
    }
    const uint32_t column = followers_[previous_].column;
    previous_ = column + 1;
    return column;
  }

private:
  struct Follower {
    std::string spelling = "\""; // which no key has
    uint32_t column = Columns::none;
  };

  std::vector<Follower> followers_{1}; // of a record's start, then of each column
  uint32_t previous_ = 0;
  std::string scratch_;
};

} // namespace assay::json
