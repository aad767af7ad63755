#include "sqlite/reading_vfs.hpp"

#include <sqlite3.h>

#include <mutex>

namespace assay::sqlite {
namespace {

constexpr unsigned reads_per_heartbeat = 256;

sqlite3_vfs* system_vfs = nullptr;
const sqlite3_io_methods* system_methods = nullptr;
sqlite3_io_methods shared_index_methods;
sqlite3_io_methods private_index_methods;

thread_local const sdk::Call* watched_call = nullptr;
thread_local unsigned reads = 0;

bool must_stop() {
  if (watched_call == nullptr || ++reads < reads_per_heartbeat) {
    return false;
  }
  const bool cancelled = is_cancelled(*watched_call);
  reads = cancelled ? reads_per_heartbeat : 0;
  return cancelled;
}

void derive_methods(const sqlite3_io_methods* methods) {
  system_methods = methods;
  shared_index_methods = *methods;
  shared_index_methods.xRead = [](sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
    return must_stop() ? SQLITE_INTERRUPT : system_methods->xRead(file, out, size, offset);
  };
  shared_index_methods.xFetch = [](sqlite3_file* file, sqlite3_int64 offset, int size, void** out) {
    return must_stop() ? SQLITE_INTERRUPT : system_methods->xFetch(file, offset, size, out);
  };

  // Told that the shared index is read-only and unset, SQLite builds its own from the log.
  private_index_methods = shared_index_methods;
  private_index_methods.xShmMap = [](sqlite3_file*, int, int, int, void volatile** region) {
    *region = nullptr;
    return SQLITE_READONLY_CANTINIT;
  };
  private_index_methods.xShmLock = [](sqlite3_file*, int, int, int) { return SQLITE_OK; };
}

int open_for_reading(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags,
                     int* granted) {
  constexpr int writing = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_EXCLUSIVE |
                          SQLITE_OPEN_DELETEONCLOSE;
  if (name == nullptr) {
    file->pMethods = nullptr;
    return SQLITE_CANTOPEN;
  }
  const int status =
      system_vfs->xOpen(system_vfs, name, file, (flags & ~writing) | SQLITE_OPEN_READONLY, granted);
  if (status == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB) != 0) {
    static std::once_flag derived;
    std::call_once(derived, derive_methods, file->pMethods);
    file->pMethods = sqlite3_uri_boolean(name, private_index_parameter, 0) != 0
                         ? &private_index_methods
                         : &shared_index_methods;
  }
  return status;
}

} // namespace

std::string_view reading_vfs() {
  static sqlite3_vfs vfs;
  static std::once_flag registered;
  std::call_once(registered, [] {
    system_vfs = sqlite3_vfs_find("unix");
    if (system_vfs == nullptr) {
      throw std::runtime_error("SQLite could not start");
    }
    vfs = *system_vfs;
    vfs.zName = "assay-reading";
    vfs.xOpen = open_for_reading;
    vfs.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_READONLY; };
    sqlite3_vfs_register(&vfs, 0);
  });
  return vfs.zName;
}

ReadWatch::ReadWatch(const sdk::Call& call) { watched_call = &call; }

ReadWatch::~ReadWatch() { watched_call = nullptr; }

} // namespace assay::sqlite
