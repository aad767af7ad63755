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
void enter_sandbox(const std::vector<std::string>& readable_folders, uint64_t memory_bytes);

} // namespace assay::os
