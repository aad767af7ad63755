// The one way to a table's cells, whether a file, a database or several of them hold it. Worker
// side.
#pragma once

#include "tables/outline.hpp"
#include "tables/receipt.hpp"

#include <assay/source.h>

#include <functional>
#include <memory>
#include <span>

namespace assay {
class Input;
class JobContext;
struct Offering;
struct TypedBatch;
} // namespace assay

namespace assay::tables {

struct Scan {
  uint32_t table = 0;
  std::vector<uint32_t> columns{}; // rising
  // The scan may end once it has given more rows than this.
  uint64_t row_limit = UINT64_MAX;
  std::vector<Hint> hints{};
  bool in_order = false; // else the listener may run on several threads at once
  // Only for the policy's own rules, whose results must show no value.
  bool unmasked = false;
  // Cells have the SDK's kinds alone, and rows the places that the file's own tools would name.
  bool as_written = false;
  // Only if every column has a `stored_type`. It then gets the batches, and hints are heeded.
  std::function<void(const TypedBatch&)> accept_typed{};
};

using BatchListener = std::function<void(const assay_batch&)>;

// What the `places` of a scan's batches are.
enum class Places : uint8_t { offsets, rows, rowids };
// A rowid has this bit flipped, so that it sorts as it is.
constexpr uint64_t rowid_sign_bit = uint64_t{1} << 63U;

// Damage is thrown as Error, after which the object is of no use.
class Provider {
public:
  struct Traits {
    bool is_untyped = false;      // a NULL was an empty text in the file
    bool is_workbook = false;     // its numbers are good to 15 digits
    bool has_loose_types = false; // its cells are typed values, of any kind in any column
    bool hides_values = false; // unless a scan is `unmasked`, it gives stand-ins for masked values
  };

  Provider() = default;
  Provider(const Provider&) = delete;
  Provider& operator=(const Provider&) = delete;
  virtual ~Provider() = default;

  virtual const std::vector<std::string>& tables() const = 0;
  virtual std::vector<ColumnName> columns(uint32_t table) = 0;
  // See TableOutline.
  virtual std::string version() const = 0;
  virtual Places scan(const Scan& scan, const BatchListener& accept) = 0;
  // How the table was read by the scans since the last receipt.
  virtual Receipt take_receipt(uint32_t table) { return {.table = tables().at(table)}; }

  virtual TableOutline outline(uint32_t table) { return {tables().at(table), columns(table)}; }
  // Whether the table lies within another, as Excel's named tables do. See `with_views`.
  virtual bool is_part(uint32_t) const { return false; }
  // Nothing unless it is quicker than a scan.
  virtual std::optional<uint64_t> row_count(uint32_t) { return std::nullopt; }
  // The names that several columns were given.
  virtual std::vector<std::string> repeated_names(uint32_t) { return {}; }
  virtual Traits traits() const = 0;
  // The policy's options and the caller's.
  virtual ReadingOptions reading() const { return {}; }
  // In UTF-8: what offsets refer to. Null if there are none.
  virtual const Input* text() const { return nullptr; }
  // Turns rising places of the last scan into lines of a text, or rows of anything else.
  virtual void locate(std::span<uint64_t>) {}
  // The file or sheet of a place, if the table is made of several.
  virtual std::string member_at(uint64_t) const { return {}; }
};

bool holds_tables(const Offering& format);

std::unique_ptr<Provider> open_provider(const JobContext& context, const TableFile& file);

// Defined in sql/, which has the engine.
std::unique_ptr<Provider> open_database(const JobContext& context, const std::string& path,
                                        const Offering& format);
// Defined in servers/. Only in the worker of the table's connection.
std::unique_ptr<Provider> open_server_table(const JobContext& context, const TableFile& file);

} // namespace assay::tables
