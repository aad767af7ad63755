#include "base/digest.hpp"
#include "conformance/interfaces.hpp"

#include <assay/plugin.hpp>
#include <assay/source.h>

#include <numeric>
#include <span>

namespace assay::conformance {
namespace {

struct TextWatcher {
  void see(assay_text text) { trial.absorb(quick_hash(texts.emplace_back(sdk::view(text)))); }
  assay_text_sink sink() { return {sizeof(assay_text_sink), this, show_to<TextWatcher>}; }

  Trial& trial;
  std::vector<std::string> texts{};
};

struct BatchWatcher {
  void see(const assay_batch* batch) {
    const std::lock_guard lock(mutex);
    if (!trial.require(batch->size >= sizeof(assay_batch), "a batch's `size` is not set")) {
      return;
    }
    trial.require(batch->place_kind <= ASSAY_PLACES_ARE_ROWS, "a batch's `place_kind` is unknown");
    trial.require(!in_order || batch->part >= part, "parts are out of order despite `in_order`");
    part = batch->part;
    rows += batch->rows;
    for (uint64_t row = 0; row < batch->rows; ++row) {
      const uint64_t place = batch->places[row];
      trial.require(batch->place_kind == ASSAY_PLACES_ARE_ROWS ? place > 0
                                                               : place <= trial.input_size(),
                    "a row's place lies outside the input");
      uint64_t hash = 0;
      for (const assay_cell* column : std::span(batch->columns, width)) {
        hash = see_cell(column[row], place);
      }
      last_column += hash;
    }
  }

  uint64_t see_cell(const assay_cell& cell, uint64_t place) const {
    const std::string_view text =
        cell.kind == ASSAY_CELL_NULL ? "" : std::string_view(cell.data, cell.size);
    trial.require(cell.kind <= ASSAY_CELL_JSON, "a cell's kind is unknown");
    trial.require(cell.kind != ASSAY_CELL_NUMBER || is_json_number(text),
                  "a number is not in JSON's syntax");
    trial.require(cell.kind != ASSAY_CELL_BOOLEAN || text == "true" || text == "false",
                  "a boolean is neither `true` nor `false`");
    const uint64_t hash = quick_hash(text, place + cell.kind);
    trial.absorb(hash);
    return hash;
  }

  Trial& trial;
  size_t width;
  bool in_order;
  std::mutex mutex{}; // guards what follows
  uint64_t part = 0;
  uint64_t rows = 0;
  uint64_t last_column = 0; // a hash of its cells
};

// The host scans a table again for each query that needs further columns.
bool scan_table(Trial& trial, const assay_source& source, void* handle, uint32_t table) {
  TextWatcher names{trial};
  const assay_text_sink name_sink = names.sink();
  if (!trial.completed("columns", source.columns(handle, table, &name_sink)) ||
      trial.found_damage()) {
    return false;
  }
  std::vector<uint32_t> columns(names.texts.size());
  std::iota(columns.begin(), columns.end(), 0);
  const auto scan = [&](BatchWatcher& watcher) {
    const assay_batch_sink sink{sizeof sink, watcher.in_order ? 1U : 0U, &watcher,
                                show_to<BatchWatcher>};
    const auto wanted = std::span(columns).last(watcher.width);
    return trial.completed("scan",
                           source.scan(handle, table, wanted.data(), wanted.size(), &sink)) &&
           !trial.found_damage();
  };
  BatchWatcher all{trial, columns.size(), true};
  BatchWatcher last{trial, std::min<size_t>(columns.size(), 1), false};
  BatchWatcher none{trial, 0, false};
  return scan(all) && scan(last) && scan(none) &&
         trial.require(last.rows == all.rows && none.rows == all.rows &&
                           last.last_column == all.last_column,
                       "`scan` gives other rows or cells when it is asked for fewer columns");
}

} // namespace

void exercise_source(Trial& trial, const void* table) {
  const auto& source = *static_cast<const assay_source*>(table);
  void* handle = nullptr;
  if (!trial.require(source.open != nullptr && source.tables != nullptr &&
                         source.columns != nullptr && source.scan != nullptr &&
                         source.close != nullptr,
                     "one of the source's functions is NULL") ||
      !trial.completed("open", source.open(trial.abi(), &handle))) {
    return;
  }
  TextWatcher names{trial};
  const assay_text_sink sink = names.sink();
  bool goes_on = !trial.found_damage() && trial.completed("tables", source.tables(handle, &sink));
  for (uint32_t index = 0; goes_on && index < names.texts.size(); ++index) {
    goes_on = scan_table(trial, source, handle, index);
  }
  source.close(handle);
}

void exercise_database(Trial& trial, const void* table) {
  const auto& database = *static_cast<const assay_database*>(table);
  TextWatcher uris{trial};
  const assay_text_sink sink = uris.sink();
  if (trial.require(database.locate != nullptr, "`locate` is NULL") &&
      trial.completed("locate", database.locate(trial.abi(), &sink))) {
    trial.require(trial.found_damage() ||
                      (uris.texts.size() == 1 && uris.texts.front().starts_with("file:")),
                  "`locate` must yield one file: URI, or report why it cannot");
  }
}

} // namespace assay::conformance
