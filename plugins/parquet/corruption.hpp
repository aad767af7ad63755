#pragma once

#include <assay/plugin.hpp>

namespace assay::parquet {

// Ends the reading of a footer or a column chunk, and becomes a finding.
struct Corruption {
  void report(const sdk::Call& call) const {
    call.report(severity,
                {.code = code, .message = message, .help = help, .member = member, .page = page});
  }

  std::string_view code;
  std::string message;
  std::string_view help = "copy or export the file again, or restore it from a backup";
  uint32_t severity = ASSAY_SEVERITY_ERROR;
  std::string member = "footer";
  uint64_t page = 0; // within the chunk, from 1
};

inline void require(bool holds, std::string_view code, std::string_view message) {
  if (!holds) [[unlikely]] {
    throw Corruption{code, std::string(message)};
  }
}

inline void require_data(bool holds) {
  require(holds, "parquet.data", "the page's values do not decode");
}

[[noreturn]] inline void unsupported(std::string message) {
  throw Corruption{"parquet.unsupported", std::move(message),
                   "have the file written again with its program's default settings",
                   ASSAY_SEVERITY_UNCHECKED};
}

} // namespace assay::parquet
