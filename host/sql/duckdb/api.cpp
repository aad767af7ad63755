#include "sql/duckdb/api.hpp"

#include "base/error.hpp"
#include "workers/job.hpp"

#include <dlfcn.h>

namespace assay::sql::duckdb {

void* find_function(const char* name) {
  static const std::string path = engine_folder() + "/libduckdb.so";
  static void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) {
    fail("{} is missing or damaged; install Assay again, or use --dialect sqlite", path);
  }
  return function;
}

std::string take_text(const char* text) {
  std::string copy = text == nullptr ? "" : text;
  DUCKDB(free)(const_cast<char*>(text));
  return copy;
}

} // namespace assay::sql::duckdb
