// What the filter tools and `assay filter` share.
#pragma once

#include "filters/document_cache.hpp"

namespace assay::filters {

constexpr int64_t longest_script = 100000;

struct Request {
  std::string script;
  std::string path;      // resolved
  std::string file_type; // empty to go by the name
  Json arguments;        // among them the reading options
};

// Gives the outcome with `file_type` among its facts.
Outcome run_script(Host& host, Control& control, const Request& request);

// Writes the text to `destination`, which the policy has granted. Gives the facts, with
// `bytes_written` and `overwritten`.
Json convert(Host& host, Control& control, const Request& request, const std::string& destination,
             bool overwrite);

} // namespace assay::filters
