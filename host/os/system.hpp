// Facts about the machine and this process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace assay::os {

uint32_t usable_cores();
// Nothing if the variable is unset or empty.
std::optional<std::string> environment(const std::string& name);
std::string home_directory();
std::string current_directory();
std::string executable_path();
// The folder above bin/, which also holds lib/assay/ and share/assay/.
std::string install_prefix();

// Milliseconds on a clock that never goes back.
int64_t monotonic_ms();
// Nanoseconds since 1970.
int64_t now_ns();
// "2026-03-02T10:00:00Z", or with ".123" before the Z.
std::string utc_time(int64_t time_ns, bool with_milliseconds = false);

bool is_terminal(int descriptor);

} // namespace assay::os
