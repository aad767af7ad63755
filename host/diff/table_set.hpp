// The tables of one file, a database or not, as comparisons see them.
#pragma once

#include "os/file_version.hpp"
#include "tables/cache.hpp"

namespace assay {

class Runner;
struct Offering;

// One of the `columns` of an outline, as below.
Json describe_column(const tables::ColumnInfo& info);

class TableSet {
public:
  struct Member {
    size_t index;
    // {name rows columns[{name type declared? nulls masked?}] doubts?}, or {name error}. The one
    // table of a text file has an empty name. `doubts` are the codes of what may hide a change.
    Json outline;
    tables::LoadedTable table{};
  };

  // Throws Error if the file cannot be read as tables. A database's views are left out.
  TableSet(const Runner& runner, tables::TableFile file, const Offering& format);

  const std::vector<std::string>& names() const { return names_; }
  Member load(size_t index) const;
  // A digest of the unmasked cells as the file writes them, in any order.
  std::string spelling(const Member& member) const;

private:
  const Runner& runner_;
  tables::TableFile file_;
  os::FileVersion state_;
  std::string version_;
  std::vector<std::string> names_;
  std::vector<uint32_t> indexes_; // in the file's outline
};

} // namespace assay
