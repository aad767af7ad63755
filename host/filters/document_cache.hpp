// The host's side of the workers that hold documents.
#pragma once

#include "filters/reading.hpp"
#include "workers/host.hpp"

namespace assay::filters {

struct Outcome {
  std::string text;
  std::string placeholder_field; // a field whose placeholder is in the text, if any is
  Json facts;                    // masked_fields, warnings, cached and perhaps mask_mode
};

// Keeps the last few documents parsed. Any thread may use it.
class DocumentCache {
public:
  explicit DocumentCache(Host& host) : host_(host) {}

  // Both throw Error.
  void check(const std::string& script, Control& control);
  Outcome run(const std::string& script, const Document& document, Control& control);

  void drop_unused_since(int64_t time_ms);

private:
  struct Holder;

  std::shared_ptr<Holder> holder_for(const Document& document);
  std::unique_ptr<Worker> take_empty_worker();
  void load(Holder& holder, const std::string& script, const Document& document, Control& control);

  Host& host_;
  std::mutex mutex_;                             // guards what follows
  std::vector<std::shared_ptr<Holder>> holders_; // the last used last
  std::unique_ptr<Worker> empty_worker_;         // checks scripts until a document needs it
  int64_t checked_ms_ = 0;
};

} // namespace assay::filters
