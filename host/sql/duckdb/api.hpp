// DuckDB's C API. The library takes longer to load than most commands take to run, so nothing links
// to it: `DUCKDB(connect)` is the function `duckdb_connect`, found on first use.
#pragma once

#include <duckdb.h>

#include <string>
#include <utility>

#define DUCKDB(name)                                                                               \
  ([] {                                                                                            \
    static const auto duckdb_api = reinterpret_cast<decltype(&duckdb_##name)>(                     \
        ::assay::sql::duckdb::find_function("duckdb_" #name));                                     \
    return duckdb_api;                                                                             \
  }())

namespace assay::sql::duckdb {

// Throws Error if the library is not installed.
void* find_function(const char* name);

// A handle, and the function that frees it.
template <typename Handle> class Owned {
public:
  explicit Owned(void (*destroy)(Handle*), Handle handle = {})
      : destroy_(destroy), handle_(handle) {}
  Owned(Owned&& other) noexcept
      : destroy_(other.destroy_), handle_(std::exchange(other.handle_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { destroy_(&handle_); }

  Handle get() const { return handle_; }
  // For a function that fills or reads the handle in place.
  Handle* address() { return &handle_; }

private:
  void (*destroy_)(Handle*);
  Handle handle_;
};

using LogicalType = Owned<duckdb_logical_type>;

inline LogicalType own(duckdb_logical_type type) {
  return LogicalType(DUCKDB(destroy_logical_type), type);
}
inline LogicalType plain_type(duckdb_type id) { return own(DUCKDB(create_logical_type)(id)); }

// Copies and frees text that DuckDB allocated. Null is empty.
std::string take_text(const char* text);

} // namespace assay::sql::duckdb
