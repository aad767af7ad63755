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
// Where Assay keeps its own files for this user. It may not exist yet.
std::string state_directory();
std::string current_directory();
// `path` made absolute from `base`, with a leading `~` or `~/` as the home folder.
std::string absolute_path(std::string_view base, std::string_view path);
// The real path of as much of an absolute `path` as exists, followed by the rest.
std::string settled_path(const std::string& path);
std::string executable_path();
// The folder above bin/, which also holds lib/assay/ and share/assay/.
std::string install_prefix();

// Nanoseconds since 1970.
int64_t now_ns();
// "2026-03-02T10:00:00Z", or with ".123" before the Z.
std::string utc_time(int64_t time_ns, bool with_milliseconds = false);

bool is_terminal(int descriptor);
// A closed pipe, or a limit on file size, then fails a write instead of ending the process.
void ignore_broken_pipes();
// Each loaded table is an open file, and the usual soft limit is 1,024.
void allow_many_open_files();
// Ends the process at once, without destructors.
[[noreturn]] void exit_now(int status);

} // namespace assay::os
