// A file opened with its format's source plugin. Worker side.
#pragma once

#include "tables/provider.hpp"
#include "workers/source_call.hpp"

#include <map>

namespace assay::tables {

class OpenFile final : public Provider {
public:
  OpenFile(const JobContext& context, Input input, ReadingOptions reading);
  ~OpenFile() override;

  const std::vector<std::string>& tables() const override { return tables_; }
  std::vector<ColumnName> columns(uint32_t table) override;
  bool is_part(uint32_t table) const override;
  std::string version() const override;
  Places scan(const Scan& scan, const BatchListener& accept) override;
  Receipt take_receipt(uint32_t table) override;
  std::vector<std::string> repeated_names(uint32_t table) override;
  TableOutline outline(uint32_t table) override;
  std::optional<uint64_t> row_count(uint32_t table) override;
  Traits traits() const override;
  ReadingOptions reading() const override { return reading_; }
  const Input* text() const override { return &source_.call().input(); }
  void locate(std::span<uint64_t> places) override;

private:
  struct Origin {
    uint32_t index; // among the plugin's tables
    std::string name;
    std::string masked_key; // of a document, below which the table lies; its name stops there
  };

  void list_tables();
  void scan_typed(const Scan& scan);
  // Throws Error if a caller's reading options could show masked values.
  const std::vector<ColumnMask>& plan(uint32_t table);
  // As written, unless they are masked values: some may be empty or repeated.
  std::vector<std::string> names(uint32_t table);
  // The plugin's, one for each code.
  std::vector<Warning> take_warnings();

  Input input_;
  ReadingOptions reading_;
  SourceCall source_;
  Mask mask_;
  std::atomic<bool> has_offsets_;
  std::vector<std::string> tables_;
  std::vector<Origin> origins_;
  std::map<uint32_t, std::vector<ColumnMask>> plans_;
  // The plugin's from before any scan: of the whole file, and by table.
  std::vector<Warning> opening_warnings_;
  std::map<uint32_t, std::vector<Warning>> header_warnings_;
};

} // namespace assay::tables
