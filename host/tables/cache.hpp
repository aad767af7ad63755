// The host's side of tables: files are loaded by workers, and kept until they change.
#pragma once

#include "workers/message.hpp"

#include <memory>
#include <optional>

namespace assay {
class Control;
class Host;
} // namespace assay

namespace assay::tables {

class Shelf;

struct TableFile {
  std::string path; // as the Gate resolved it, or the name of standard input
  Json arguments{}; // the caller's, of which the reading options count; the policy's are added
};

struct ColumnName {
  std::string name; // not empty, and unique in its table even with ASCII case ignored
  bool masked = false;
};

// What is known of a table before its rows are read.
struct TableOutline {
  std::string name; // a sheet's name, else the file's stem
  std::vector<ColumnName> columns{};
  std::string error{};   // why this table cannot be read, though others in the file may be
  std::string version{}; // of the file
};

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
  uint64_t row_limit = UINT64_MAX; // later rows are left out
  // The outline's. If the file has changed since, the indexes mean nothing and the load fails.
  std::string version{};
};

// Holds its memory even once the cache has let go of it.
struct LoadedTable {
  // Adds the memory to `message.files`, and returns what the job makes a Table from.
  Json attach(Message& message) const;

  std::string name;
  uint64_t rows = 0;
  bool truncated = false; // by `row_limit`
  // Those asked for, in the file's order: [{index name type masked null_count distinct_count ...}].
  Json columns = Json::array();
  // This table's entry in a `reading` list: {table rows header_row? delimiter? encoding?
  // warnings[{code message help count column? line?}]}, with the warnings of those columns only.
  Json receipt{};
  Json facts{}; // all that the source said of the table
  Json places{};
  std::vector<std::shared_ptr<const os::Descriptor>> blocks{};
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
  std::unique_ptr<Shelf> shelf_;
};

} // namespace assay::tables
