#pragma once

#include "base/control.hpp"
#include "tools/tool.hpp"

#include <memory>
#include <mutex>

namespace assay {

// The last result of one kind, so that its further pages cost only a walk.
template <typename Result> class LastResult {
public:
  explicit LastResult(const Host&) {}

  template <typename Make>
  std::shared_ptr<const Result> get(const Call& call, const std::string& digest, Make make) {
    std::unique_lock lock(mutex_);
    if (call["cursor"].text().empty() || digest != digest_) {
      lock.unlock();
      auto made = std::make_shared<const Result>(make());
      lock.lock();
      result_ = std::move(made);
      digest_ = digest;
      reads_ = call.control.reads().take();
    }
    call.control.reads().add_taken(reads_);
    return result_;
  }

private:
  std::mutex mutex_;
  std::string digest_;
  std::string reads_; // what was read to make it
  std::shared_ptr<const Result> result_;
};

} // namespace assay
