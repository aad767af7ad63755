// A host asks for a workbook's columns in one call and for its rows in the next, and both need the
// sheets parsed. So the sheets that one call parsed and did not deliver wait here for the next.
#pragma once

#include "xlsx/table.hpp"

#include <map>

namespace assay::xlsx {

// A hash of the file's bytes and of the settings that shape its tables.
using ReadingKey = std::array<uint64_t, 2>;
ReadingKey key_of(const sdk::Call& call);

// By sheet; nothing for one that gave a finding.
using Tables = std::map<uint32_t, std::optional<Table>>;

struct Handover {
  ReadingKey key;
  Lookups lookups;
  Tables tables;
  uint64_t budget; // what is left of max_kept_bytes
};

// Replaces what is waiting.
void hand_over(Handover parsed);
// Frees what is waiting unless it has this key.
std::optional<Handover> take_over(const ReadingKey& key);

} // namespace assay::xlsx
