// Any file that holds tables, read with its cells as written and unmasked. Worker side.
#pragma once

#include "tables/provider.hpp"
#include "workers/job.hpp"

namespace assay::contracts {

// Every function throws Error for a file that is damaged.
class TableFile {
public:
  using Places = tables::Places;
  static constexpr uint64_t sign_bit = tables::rowid_sign_bit;

  static bool holds_tables(const Offering* format);
  static std::unique_ptr<TableFile> open(const JobContext& context, const std::string& path,
                                         const Json& reading, bool with_views = false);
  explicit TableFile(std::unique_ptr<tables::Provider> provider)
      : is_untyped(provider->traits().is_untyped), provider_(std::move(provider)) {}

  const std::vector<std::string>& tables() const { return provider_->tables(); }
  std::vector<tables::ColumnName> columns(uint32_t table) { return provider_->columns(table); }
  // The names that several columns were given.
  std::vector<std::string> repeated_names(uint32_t table) {
    return provider_->repeated_names(table);
  }
  // `columns` rise. `accept` may run on several threads at once.
  Places scan(uint32_t table, const std::vector<uint32_t>& columns,
              const tables::BatchListener& accept);
  // What offsets refer to. Null for a database.
  const Input* input() const { return provider_->text(); }
  // What the scans left out or doubt, as a receipt has it.
  const Json& warnings() const { return warnings_; }

  // Of the last scan.
  const tables::Receipt& receipt() const { return receipt_; }

  // Whether a NULL was an empty text in the file.
  const bool is_untyped;

private:
  std::unique_ptr<tables::Provider> provider_;
  tables::Receipt receipt_;
  Json warnings_ = Json::array();
};

// The index of this name, or else of the only one that differs in letter case alone.
std::optional<uint32_t> find_name(const std::vector<std::string>& names, std::string_view wanted);

} // namespace assay::contracts
