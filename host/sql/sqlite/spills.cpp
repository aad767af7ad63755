#include "sql/sqlite/spills.hpp"

#include "base/error.hpp"

#include <sqlite3.h>

#include <map>

namespace assay::sql {
namespace {

// The most that SQLite allocates at once.
constexpr sqlite3_int64 largest_spill = 0x7FF00000;

struct Wrapper : sqlite3_vfs {
  sqlite3_vfs* inner;
  std::string name;
};

int open_file(sqlite3_vfs* self, const char* path, sqlite3_file* file, int flags, int* granted) {
  if (path != nullptr) {
    sqlite3_vfs* inner = static_cast<Wrapper*>(self)->inner;
    return inner->xOpen(inner, path, file, flags, granted);
  }
  sqlite3_vfs* memory = sqlite3_vfs_find("memdb");
  int unused = 0;
  const int status = memory->xOpen(memory, nullptr, file, flags, &unused);
  if (status == SQLITE_OK) {
    sqlite3_int64 limit = largest_spill;
    file->pMethods->xFileControl(file, SQLITE_FCNTL_SIZE_LIMIT, &limit);
  }
  if (granted != nullptr) {
    *granted = flags;
  }
  return status;
}

// Empty for the default.
std::string vfs_named_in(const std::string& uri) {
  for (const std::string_view key : {"?vfs=", "&vfs="}) {
    if (const size_t at = uri.find(key); at != std::string::npos) {
      const std::string rest = uri.substr(at + key.size());
      return rest.substr(0, rest.find('&'));
    }
  }
  return {};
}

} // namespace

std::string with_spills_in_memory(const std::string& uri) {
  static std::map<std::string, Wrapper> wrappers;
  const std::string name = vfs_named_in(uri);
  if (!wrappers.contains(name)) {
    sqlite3_vfs* inner = sqlite3_vfs_find(name.empty() ? nullptr : name.c_str());
    if (inner == nullptr || sqlite3_vfs_find("memdb") == nullptr) {
      fail("this SQLite lacks the VFS `{}`", inner == nullptr ? name : "memdb");
    }
    Wrapper& wrapper = wrappers[name] = {*inner, inner, "assay-spills-" + name};
    wrapper.zName = wrapper.name.c_str();
    wrapper.xOpen = open_file;
    sqlite3_vfs_register(&wrapper, 0);
  }
  // Of two such parameters, the last counts.
  return fmt::format("{}{}{}vfs={}", uri.starts_with("file:") ? "" : "file:", uri,
                     uri.find('?') == std::string::npos ? '?' : '&', wrappers[name].name);
}

} // namespace assay::sql
