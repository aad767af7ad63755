// The host's side of tables: they are loaded by workers, and kept until their files change.
#pragma once

#include "tables/outline.hpp"
#include "tables/table.hpp"

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::tables {

class LruCache;

struct TableRequest {
  TableFile file;
  uint32_t table = 0; // an index into the outline
  // Indexes into the outline's columns, in any order. Nothing means all; none counts the rows.
  std::optional<std::vector<uint32_t>> columns{};
  bool with_places = false;
  // Every cell is NULL or the text that the file has, with no typing.
  bool as_written = false;
  // Only for the policy's own rules, whose results must show no value.
  bool unmasked = false;
  // For an engine whose columns hold one type each. Many odd cells then make a column text, and a
  // database's values are typed as a file's are.
  bool strict = false;
  // A figure that no double holds is a decimal, as it is in any strict load.
  bool keeps_digits = false;
  // For a strict load whose reader only goes through the rows. A column may then have no
  // dictionary, or one with repeats: see Column.
  bool allows_plain = false;
  uint64_t row_limit = UINT64_MAX; // later rows are left out, and have no say in the types
  // Only if the outline `takes_hints`, as the table is kept for these hints alone.
  std::vector<Hint> hints{};
  // The outline's. If the file has changed since, the indexes mean nothing and the load fails.
  std::string version{};
};

// Fetch it with host.state<TableCache>(). Any thread may use it. Both functions throw Error for a
// file that is damaged or holds no tables; the message names the file, the cause and the place.
class TableCache {
public:
  explicit TableCache(Host& host);
  ~TableCache();

  std::vector<TableOutline> outline(const TableFile& file, Control& control);
  // Reads only the columns that it does not have yet.
  LoadedTable load(const TableRequest& request, Control& control);

private:
  Host& host_;
  std::unique_ptr<LruCache> cache_;
};

} // namespace assay::tables
