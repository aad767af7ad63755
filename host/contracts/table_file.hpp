// Any file that holds tables, read with its cells as written and unmasked. Worker side.
#pragma once

#include "tables/cache.hpp"
#include "workers/job.hpp"

#include <assay/source.h>

#include <functional>

namespace assay::contracts {

// Every function throws Error for a file that is damaged.
class TableFile {
public:
  // What the `places` of a batch are. A rowid has its sign bit flipped, so that it sorts as it is.
  enum class Places : uint8_t { offsets, rows, rowids };
  static constexpr uint64_t sign_bit = uint64_t{1} << 63U;
  using Listener = std::function<void(const assay_batch&)>;

  static bool holds_tables(const Offering* format);
  static std::unique_ptr<TableFile> open(const JobContext& context, const std::string& path,
                                         const Json& reading);
  virtual ~TableFile() = default;

  virtual std::vector<std::string> tables() = 0;
  virtual std::vector<tables::ColumnName> columns(uint32_t table) = 0;
  // The names that several columns were given.
  virtual std::vector<std::string> repeated_names(uint32_t) { return {}; }
  // `columns` rise. `accept` may run on several threads at once.
  virtual Places scan(uint32_t table, const std::vector<uint32_t>& columns,
                      const Listener& accept) = 0;
  // What offsets refer to. Null for a database.
  virtual const Input* input() const { return nullptr; }
  // What the reading left out or doubts, as a receipt has it.
  virtual Json warnings() { return Json::array(); }

  // Whether a NULL was an empty text in the file.
  bool is_untyped = false;
};

std::unique_ptr<TableFile> open_database(const JobContext& context, const std::string& path,
                                         const Offering& format);

// The index of this name, or else of the only one that differs in letter case alone.
std::optional<uint32_t> find_name(const std::vector<std::string>& names, std::string_view wanted);

} // namespace assay::contracts
