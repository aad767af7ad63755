// SQLite's own file layer, changed so that it cannot create, write or delete a file.
#pragma once

#include <assay/plugin.hpp>

namespace assay::sqlite {

// Registers the layer with this process's SQLite, and returns its name for a URI's `vfs`.
std::string_view reading_vfs();

// Set to 1 in a URI, this keeps the index of the write-ahead log in memory, not in a `-shm` file.
constexpr const char* private_index_parameter = "private_index";

// While one lives, this thread's page reads show the host life and stop when it cancels. SQLite
// 3.40 does not call its progress handler while it walks the b-trees.
class ReadWatch {
public:
  explicit ReadWatch(const sdk::Call& call);
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch();
};

// A heartbeat that SQLite's callbacks can use, as it does not throw.
inline bool is_cancelled(const sdk::Call& call) {
  return call.abi()->progress(call.abi(), 0, 0) != ASSAY_OK;
}

} // namespace assay::sqlite
