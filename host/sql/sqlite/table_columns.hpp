// Which table and column a program reads, and what that column holds.
#pragma once

#include "sql/sqlite/contents.hpp"
#include "sql/sqlite/open_databases.hpp"
#include "sql/sqlite/virtual_table.hpp"

namespace assay::sql {

// Its statements are Assay's own, so the connection must trust them.
class TableColumns final : public Columns {
public:
  struct Stored {
    Database* database = nullptr;
    Relation* table = nullptr; // null for anything but a database's table or index
    StoredColumn* column = nullptr;
  };

  // Unless it `reads_all`, it judges a column by a sample.
  TableColumns(OpenDatabases& databases, const std::deque<VirtualTable>& loaded, bool reads_all)
      : databases_(databases), loaded_(loaded), reads_all_(reads_all) {}

  Stored stored(const Instruction& opening, int column = -1) const;
  std::string name_of(const Trace& trace, Maker maker) const override;
  Contents contents_of(const Trace& trace, Maker maker) override;

private:
  const VirtualTable* loaded(const Instruction& opening) const;

  OpenDatabases& databases_;
  const std::deque<VirtualTable>& loaded_;
  bool reads_all_;
  std::map<const StoredColumn*, Contents> known_;
};

} // namespace assay::sql
