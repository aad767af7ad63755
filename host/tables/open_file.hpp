// A file opened with its format's source plugin. Worker side.
#pragma once

#include "tables/cache.hpp"
#include "workers/source_call.hpp"

#include <map>

namespace assay {
struct TableShape;
}

namespace assay::tables {

// What the plugin finds to be damage is thrown as Error, after which the object is of no use.
class OpenFile {
public:
  OpenFile(const JobContext& context, const std::string& path, Json reading);
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  const std::vector<std::string>& tables() const { return tables_; }
  // The masked key of a document below which the table lies, or empty. Its name stops at that key.
  const std::string& masked_key(uint32_t table) const { return origins_.at(table).masked_key; }
  // Throws Error if a caller's reading options would take a masked column from under its name.
  const TableShape& shape(uint32_t table);
  // As written, unless they are masked values: some may be empty or repeated.
  const std::vector<std::string>& column_names(uint32_t table);
  // Unless `in_order`, `accept` runs on several threads at once.
  void scan(uint32_t table, const std::vector<uint32_t>& columns,
            const std::function<void(const assay_batch&)>& accept, bool in_order = false);

  // Makes later scans leave out a row that has too few cells.
  void keep_to_whole_rows() { source_.reading().set("whole_rows", true); }

  const Input& input() const { return input_; }
  // In UTF-8: what the offsets in batches refer to.
  const Input& decoded_input() const { return source_.call().input(); }
  const Json& reading() const { return source_.reading(); }
  bool is_text() const { return source_.is_text(); }
  const Json& facts() const { return source_.call().facts(); }
  // The plugin's, one for each code, as a receipt has them.
  Json warnings();
  // For the offsets in batches.
  LineCounter line_counter() const { return LineCounter(source_.call().input()); }

private:
  struct Origin {
    uint32_t index; // among the plugin's tables
    std::string masked_key;
  };

  void list_tables(const Mask& mask);

  Input input_;
  SourceCall source_;
  std::vector<std::string> tables_;
  std::vector<Origin> origins_;
  std::map<uint32_t, std::unique_ptr<TableShape>> shapes_;
};

} // namespace assay::tables
