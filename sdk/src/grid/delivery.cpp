#include "delivery.hpp"

#include "cell_values.hpp"

#include <assay/values/ascii.hpp>

#include <algorithm>
#include <utility>

namespace assay::grid {

using values::trim;

Delivery::Delivery(const Workbook& workbook, const SheetTable& table, std::span<const Area> merges,
                   std::span<const uint32_t> columns, const assay_batch_sink& sink)
    : workbook_(workbook), table_(table), sink_(sink), width_(columns.size()),
      slots_(table.columns.empty() ? 0 : table.columns.back() + 1, not_asked) {
  for (uint32_t slot = 0; slot < columns.size(); ++slot) {
    slots_[table.columns.at(columns[slot])] = slot;
  }
  for (const Area& merge : merges) {
    if (drops_padding_ && table.holds(merge.first.row) && merge.first.column < slots_.size() &&
        slots_[merge.first.column] != not_asked) {
      labels.add(merge);
    }
  }
}

void Delivery::deliver(const Block& block, uint64_t part, uint32_t above) {
  sdk::BatchWriter batch(sink_, width_, part, ASSAY_PLACES_ARE_ROWS);
  RowSorter sorter(table_.layout);
  std::vector<Cell> filled;
  block.for_each_row(workbook_.strings, [&](const SheetRow& row, Cells all) {
    const bool is_inside = table_.holds(row.number) && row.number <= table_.last_filled_row;
    uint32_t blank = std::exchange(above, row.number) + 1;
    for (; is_inside && table_.options.as_written && blank > 1 && blank < row.number; ++blank) {
      if (table_.holds(blank)) {
        batch.end_row(blank);
      }
    }
    if (Cells cells = within(table_.options, all); is_inside && is_data(row, cells, sorter)) {
      if (!labels.empty()) {
        cells = filled = labels.filled(row.number, cells);
      }
      add(row.number, cells, batch, sorter.notes);
    }
  });
  batch.flush();
  const std::lock_guard lock(mutex_);
  notes.add(sorter.notes);
}

bool Delivery::is_data(const SheetRow& row, Cells cells, RowSorter& sorter) const {
  if (std::ranges::all_of(cells, [&](const Cell& cell) {
        return drops_padding_ && cell.kind == Kind::text && trim(cell.text).empty();
      })) {
    return table_.options.as_written;
  }
  if (is_named_comment(table_.options, cells)) {
    return false;
  }
  if (row.sums_above ||
      sorter.may_be_odd(row.number, trim(cells[0].text),
                        cells.size() > 1 ? trim(cells[1].text) : "", trim(cells.back().text))) {
    const KeptRow kept(row, cells, workbook_.epoch);
    if (!sorter.is_data(side_by_side({&kept, 1}, table_.columns).front())) {
      return false;
    }
  }
  if (row.hidden) {
    sorter.notes.add(Note::hidden_rows, {row.number});
  }
  return true;
}

void Delivery::add(uint32_t row, Cells cells, sdk::BatchWriter& batch, Notes& found) const {
  Spelling spelling;
  for (const Cell& cell : cells) {
    if (cell.kind == Kind::unstored) {
      found.add(Note::unstored_formula, {row, cell.column});
    } else if (const uint32_t slot = slots_[cell.column]; slot != not_asked) {
      Value value = value_of(cell, workbook_.epoch, spelling);
      if (cell.kind == Kind::text && drops_padding_) {
        const std::string_view bare = trim(value.text);
        value.text = table_.options.as_written && !bare.empty() ? value.text : bare;
        value.kind = bare.empty() ? ASSAY_CELL_NULL : value.kind;
      }
      batch.set(slot, value.kind,
                value.text.data() == spelling.data() ? batch.keep(value.text) : value.text);
      if (value.note) {
        found.add(*value.note, {row, cell.column});
      }
    }
  }
  batch.end_row(row);
}

} // namespace assay::grid
