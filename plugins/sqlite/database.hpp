#pragma once

#include "sqlite/reading_vfs.hpp"

#include <chrono>
#include <functional>

struct sqlite3;

namespace assay::sqlite {

// The call's input as a read-only connection that leaves nothing on disk.
class Database {
public:
  explicit Database(const sdk::Call& call) : call_(call), watch_(call) {}
  ~Database();

  // Starts a read and loads the schema. Reports a finding before it returns false.
  bool open();

  // Passes the first column of each row, and returns SQLite's status.
  int run(const char* sql, const std::function<void(std::string_view)>& row = {});
  // Reports a status other than SQLITE_OK from `run`.
  void report_failure(int status) const;

  // Empty if the input is not a file.
  const std::string& uri() const { return uri_; }
  // Whether byte order stood in for a collation that only the database's own program has.
  bool lacks_collation() const { return lacks_collation_; }

private:
  bool choose_uri();
  int connect();
  int attach_bytes();
  bool wait_for_lock() const;
  bool has_all_pages() const;

  const sdk::Call& call_;
  ReadWatch watch_;
  std::chrono::steady_clock::time_point lock_deadline_;
  sqlite3* connection_ = nullptr;
  std::string uri_;
  std::string patched_copy_;
  bool has_log_ = false;
  bool lacks_collation_ = false;
};

} // namespace assay::sqlite
