#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace assay::json {

// Counts the places of one kind of fault, and keeps the first few whatever order they come in.
class Places {
public:
  uint64_t count() const { return count_; }
  const char* first() const { return first_.front(); }

  void add(const char* at) {
    ++count_;
    keep(at);
  }

  void merge(const Places& other) {
    count_ += other.count_;
    for (const char* at : other.first_) {
      keep(at);
    }
  }

  // Goes back to when there were `count`. Only for places that were added in order.
  void rewind(uint64_t count) {
    count_ = count;
    first_.resize(std::min<uint64_t>(count, first_.size()));
  }

  // Calls report(at, count) for each kept place. The last one stands for all the rest.
  template <typename Report> void each(Report&& report) const {
    for (size_t index = 0; index < first_.size(); ++index) {
      report(first_[index], index < listed ? 1 : count_ - listed);
    }
  }

private:
  static constexpr size_t listed = 100;

  void keep(const char* at) {
    if (first_.size() <= listed || at < first_.back()) {
      first_.insert(std::upper_bound(first_.begin(), first_.end(), at), at);
      first_.resize(std::min(first_.size(), listed + 1));
    }
  }

  std::vector<const char*> first_;
  uint64_t count_ = 0;
};

} // namespace assay::json
