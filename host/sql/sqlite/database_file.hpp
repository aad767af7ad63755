// A database file, held open for as long as a connection reads it.
#pragma once

#include "sql/sqlite/connection.hpp"
#include "workers/job.hpp"

namespace assay::sql {

class DatabaseFile {
public:
  // Throws Error that says whether the file is locked, damaged, encrypted or empty.
  DatabaseFile(const JobContext& context, const std::string& path, const std::string& format);

  const std::string& path() const { return input_.name(); }
  const std::string& uri() const { return uri_; }
  uint64_t size() const { return input_.status().size; }
  int lock_wait_ms() const { return lock_wait_ms_; }
  // Names the contents as they have been from the opening of the file until now. Empty if they have
  // changed since then, or too shortly before for times to tell.
  std::string version() const {
    return current_version() == opened_version_ ? opened_version_ : "";
  }
  // Throws Error if it was read without locks and has changed since it was opened.
  void require_consistent() const;

private:
  std::string current_version() const;

  // Closing any descriptor of a file drops all of this process's locks on it.
  Input input_;
  std::string opened_version_ = current_version();
  std::string uri_;
  int lock_wait_ms_ = 0;
};

} // namespace assay::sql
