#pragma once

#include "sources/sources.hpp"
#include "sql/sqlite/database.hpp"

#include <deque>

namespace assay::sql {

// Opens databases on one connection, inside one transaction.
class OpenDatabases {
public:
  OpenDatabases(const JobContext& context, const Mask& mask, const std::vector<Source>& sources);

  Connection& connection() { return *connection_; }
  std::deque<Database>& all() { return databases_; }
  // The one with this number in a program, or null for the temporary schema.
  Database* numbered(int schema) {
    return schema == 1 || databases_.empty() ? nullptr : &databases_.at(std::max(schema - 1, 0));
  }
  // Throws Error if what has been read may not be one state of each file.
  void require_consistent() const;

private:
  void open(const JobContext& context, const Mask& mask, const std::vector<Source>& sources);

  std::deque<DatabaseFile> files_;
  std::unique_ptr<Connection> connection_;
  std::deque<Database> databases_;
};

// Throws `error` in words that say what became of the file, if it is about one.
void rethrow_file_fault(const SqliteError& error, const std::vector<Source>& sources);

} // namespace assay::sql
