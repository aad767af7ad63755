#include "mcp/server_log.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "os/file.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <array>

namespace assay::mcp {
namespace {

constexpr std::array<std::string_view, 4> level_names{"debug", "info", "warn", "error"};
constexpr size_t longest_line = 1000;

} // namespace

ServerLog::ServerLog(std::string_view least_level)
    : least_(static_cast<Level>(std::find(level_names.begin(), level_names.end(), least_level) -
                                level_names.begin())) {}

void ServerLog::write_line(Level level, std::string_view text) {
  const int64_t second = monotonic_ms() / 1000;
  if (level == Level::warn && warned_in_second_.exchange(second) == second) {
    return;
  }
  try {
    os::write_all(os::standard_error, fmt::format("{} assay {}: {}\n", os::utc_time(os::now_ns()),
                                                  level_names.at(static_cast<size_t>(level)),
                                                  printable(cut_to_bytes(text, longest_line))));
  } catch (const Error&) {
    // Unlike the audit log, these notes are not worth a failed call.
  }
}

} // namespace assay::mcp
