#pragma once

#include "tables/open_file.hpp"
#include "tables/typing.hpp"

#include <mutex>

namespace assay::tables {

// What the first rows of all unmasked columns agree on, so that `3,50` in one column settles
// `1.200` in another. It does not depend on which columns are being loaded.
class TableHabits {
public:
  TableHabits(const JobContext& context, const OpenFile& file, uint32_t table,
              const std::vector<ColumnName>& names)
      : context_(context), file_(file), table_(table), names_(names) {}

  // Reads the rows when first asked. Any thread may call it.
  Habits get();

private:
  Habits read() const;

  const JobContext& context_;
  const OpenFile& file_;
  uint32_t table_;
  const std::vector<ColumnName>& names_;
  std::mutex mutex_; // guards `habits_`
  std::optional<Habits> habits_;
};

} // namespace assay::tables
