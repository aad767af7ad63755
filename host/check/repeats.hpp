// Rows and keys that a table has more than once.
#pragma once

#include "tables/table.hpp"

namespace assay {

class Control;
class Host;

struct Repeats {
  uint64_t count = 0;
  uint64_t line = 0;         // of the first repeat
  uint64_t earlier_line = 0; // of the row that it repeats
};

struct TableRepeats {
  Repeats rows{};
  Repeats keys{}; // in rows that are no repeats as a whole
};

// The table must have its places. `key` is a position among its columns.
TableRepeats find_repeats(Host& host, Control& control, const tables::LoadedTable& table,
                          std::optional<uint32_t> key);

} // namespace assay
