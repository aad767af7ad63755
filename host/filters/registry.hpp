#pragma once

#include "filters/document_cache.hpp"

#include <map>
#include <thread>

namespace assay::filters {

struct Filter {
  std::string id;
  std::string script;
  std::string expires_at;
  int64_t expires_ns;
};

// The filters that clients have registered, and the documents that they ran on. Any thread may use
// it; fetch it with `Host::state`.
class Registry {
public:
  explicit Registry(Host& host);

  // Both throw Error.
  Filter add(const std::string& script, Control& control);
  Filter find(const std::string& id);

  DocumentCache& holders() { return holders_; }

private:
  void drop_expired();
  void clean_up_until(const std::stop_token& stop);

  const Policy& policy_;
  DocumentCache holders_;
  std::mutex mutex_; // guards `filters_`
  std::map<std::string, Filter> filters_;
  std::jthread cleaner_;
};

} // namespace assay::filters
