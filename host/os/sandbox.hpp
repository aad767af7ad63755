#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::os {

// 0 if this kernel has no Landlock.
int landlock_version();

// For good: this process reads only below these folders and the system's libraries, writes no file,
// opens no socket, starts no process and allocates at most `memory_bytes`. Without Landlock, all
// but the first hold. Call it before any thread starts. Throws Error.
// `may_fork` leaves it the calls of `fork_confined`. In `scratch_folder`, which needs Landlock, it
// may make, write and remove files. With `may_dial`, it gets its TCP sockets from a Dialer.
void enter_sandbox(const std::vector<std::string>& readable_folders, uint64_t memory_bytes,
                   bool may_fork = false, const std::string& scratch_folder = "",
                   bool may_dial = false);

// For a fork of such a process: it can send on the socket `answer`, allocate and read the clock,
// and nothing else. Needs no Landlock. Throws Error.
void enter_fork_sandbox(int answer, uint64_t memory_bytes, uint64_t cpu_seconds);

} // namespace assay::os
