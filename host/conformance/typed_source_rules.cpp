#include "base/digest.hpp"
#include "base/text.hpp"
#include "conformance/interfaces.hpp"
#include "loader/typed_batch.hpp"

#include <assay/plugin.hpp>

#include <map>
#include <numeric>

namespace assay::conformance {
namespace {

using Kind = sdk::DataType::Kind;

struct NameWatcher {
  void see(assay_text name) {
    trial.absorb(quick_hash(sdk::view(name)));
    ++count;
  }

  Trial& trial;
  uint32_t count = 0;
};

struct SchemaWatcher {
  void see(const ArrowSchema* schema, uint64_t its_rows) try {
    trial.require(++schemas == 1, "`describe` gives more than one schema");
    rows = its_rows;
    for (const sdk::Field& field : checked_fields(schema)) {
      trial.require(is_utf8(field.name), "a column's name is not UTF-8");
      trial.absorb(quick_hash(field.name));
      types.push_back(field.type);
    }
  } catch (const BrokenBatch& broken) {
    trial.require(false, broken.what());
  }

  Trial& trial;
  uint32_t schemas = 0;
  uint64_t rows = 0;
  std::vector<sdk::DataType> types{};
};

struct TypedBatchWatcher {
  void see(const assay_typed_batch* lent) try {
    const std::lock_guard lock(mutex);
    const TypedBatch batch = checked_batch(lent, types);
    trial.require(!in_order || batch.part >= part, "parts are out of order despite `in_order`");
    trial.require(!in_order || batch.first_row == rows,
                  "`first_row` is not the count of rows before");
    part = batch.part;
    rows += batch.rows;
    first_row_seen = first_row_seen || (batch.first_row == 0 && batch.rows > 0);
    for (size_t slot = 0; slot < types.size(); ++slot) {
      see_column(batch, slot);
    }
  } catch (const BrokenBatch& broken) {
    trial.require(false, broken.what());
  }

  void see_column(const TypedBatch& batch, size_t slot) {
    const sdk::ColumnView& column = batch.columns[slot];
    const bool is_text = column.type.kind == Kind::text || column.type.kind == Kind::json;
    uint64_t hash = 0;
    for (size_t row = 0; row < batch.rows; ++row) {
      if (const auto value = column[row]) {
        trial.require(!is_text || is_utf8(*value), "a value of text is not UTF-8");
        hash += quick_hash(*value, batch.first_row + row);
      }
    }
    if (column.indexes) {
      trial.require(
          dictionary_sizes.try_emplace({batch.part, slot}, column.values.size()).first->second ==
              column.values.size(),
          "a column's dictionary changes within a part");
    }
    trial.absorb(hash);
    last_column += slot + 1 == types.size() ? hash : 0;
  }

  Trial& trial;
  std::span<const sdk::DataType> types;
  bool in_order;
  std::mutex mutex{}; // guards what follows
  uint64_t part = 0;
  uint64_t rows = 0;
  bool first_row_seen = false;
  uint64_t last_column = 0; // a hash of its values
  std::map<std::pair<uint64_t, size_t>, size_t> dictionary_sizes{};
};

bool scan_table(Trial& trial, const assay_typed_source& source, void* handle, uint32_t table) {
  SchemaWatcher schema{trial};
  const assay_schema_sink schema_sink{sizeof schema_sink, &schema, show_to<SchemaWatcher>};
  if (!trial.completed("describe", source.describe(handle, table, &schema_sink)) ||
      trial.found_damage() || !trial.require(schema.schemas > 0, "`describe` gives no schema")) {
    return false;
  }
  std::vector<uint32_t> columns(schema.types.size());
  std::iota(columns.begin(), columns.end(), 0);
  const auto scan = [&](TypedBatchWatcher& watcher, uint64_t row_limit = ASSAY_NO_LIMIT) {
    const assay_typed_batch_sink sink{sizeof sink, watcher.in_order ? 1U : 0U, &watcher,
                                      show_to<TypedBatchWatcher>};
    const auto wanted = std::span(columns).last(watcher.types.size());
    // No source can know this comparison, so it must change nothing.
    const assay_hint unknown{0, UINT32_MAX, {}};
    const assay_scan asked{sizeof asked,
                           table,
                           wanted.data(),
                           static_cast<uint32_t>(wanted.size()),
                           columns.empty() ? 0U : 1U,
                           &unknown,
                           row_limit};
    return trial.completed("scan", source.scan(handle, &asked, &sink)) && !trial.found_damage();
  };
  const std::span<const sdk::DataType> types = schema.types;
  TypedBatchWatcher all{trial, types, true};
  TypedBatchWatcher last{trial, types.last(std::min<size_t>(types.size(), 1)), false};
  TypedBatchWatcher none{trial, {}, false};
  TypedBatchWatcher limited{trial, {}, false};
  return scan(all) && scan(last) && scan(none) && scan(limited, 1) &&
         trial.require(last.rows == all.rows && none.rows == all.rows &&
                           last.last_column == all.last_column,
                       "`scan` gives other rows or cells when it is asked for fewer columns") &&
         trial.require(schema.rows == all.rows || schema.rows == ASSAY_UNKNOWN_ROWS,
                       "`describe` gives another count of rows than `scan` yields") &&
         trial.require(limited.first_row_seen || all.rows == 0,
                       "`scan` leaves out a row that is within the limit");
}

} // namespace

void exercise_typed_source(Trial& trial, const void* table) {
  const auto& source = *static_cast<const assay_typed_source*>(table);
  void* handle = nullptr;
  if (!trial.require(source.open != nullptr && source.tables != nullptr &&
                         source.describe != nullptr && source.scan != nullptr &&
                         source.close != nullptr,
                     "one of the source's functions is NULL") ||
      !trial.completed("open", source.open(trial.abi(), &handle))) {
    return;
  }
  NameWatcher names{trial};
  const assay_text_sink sink{sizeof sink, &names, show_to<NameWatcher>};
  bool goes_on = !trial.found_damage() && trial.completed("tables", source.tables(handle, &sink));
  for (uint32_t index = 0; goes_on && index < names.count; ++index) {
    goes_on = scan_table(trial, source, handle, index);
  }
  source.close(handle);
}

} // namespace assay::conformance
