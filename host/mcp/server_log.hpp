#pragma once

#include <fmt/core.h>

#include <atomic>
#include <cstdint>

namespace assay::mcp {

enum class Level : uint8_t { debug, info, warn, error };

// Notes for the server's owner, on standard error. They never hold arguments, results or the token.
class ServerLog {
public:
  explicit ServerLog(std::string_view least_level);

  // Any thread may call it. Clients can cause warnings, so at most one a second is written.
  template <typename... Args>
  void write(Level level, fmt::format_string<Args...> text, Args&&... args) {
    if (level >= least_) {
      write_line(level, fmt::vformat(text, fmt::make_format_args(args...)));
    }
  }

private:
  void write_line(Level level, std::string_view text);

  Level least_;
  std::atomic<int64_t> warned_in_second_ = -1;
};

} // namespace assay::mcp
