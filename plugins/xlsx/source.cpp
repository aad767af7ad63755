#include "xlsx/source.hpp"

#include "common/labels.hpp"
#include "common/totals_row.hpp"
#include "xlsx/merged_labels.hpp"
#include "xlsx/values.hpp"

#include <algorithm>
#include <utility>

namespace assay::xlsx {
namespace {

using Cells = std::span<const Cell>;

// What becomes of a row that looks like a total.
struct TotalsRule {
  bool keeps = true;
  std::optional<Note> note = Note::total_kept;
};

TotalsRule totals_rule(const sdk::Call& call) {
  const auto option = call.setting("read.totals");
  if (!option) {
    return {};
  }
  if (option != "keep" && option != "skip") {
    throw std::invalid_argument("the totals option must be keep or skip");
  }
  return option == "keep" ? TotalsRule{true, std::nullopt} : TotalsRule{false, Note::total_skipped};
}

bool has_total_label(const Row& row, Cells cells, Epoch epoch, const Table& table) {
  const bool has_subtotals = table.closing_total > 0;
  const auto may_be_label = [&](const Cell& cell) {
    return cell.kind == Kind::text && (common::may_start_with_total_label(trimmed(cell.text)) ||
                                       (has_subtotals && common::may_end_with_total(cell.text)));
  };
  if (cells.size() < 2 || !(may_be_label(cells[0]) || may_be_label(cells[1]))) {
    return false;
  }
  const SampleRow sampled = sample_of(row, cells, epoch);
  common::LeadingRow grid = std::move(as_grid({&sampled, 1}).front());
  if (grid.cells.size() < table.columns.size()) {
    grid.cells.emplace_back(); // stands for all its gaps
  }
  return common::is_labelled_total(grid) || (has_subtotals && common::is_subtotal(grid));
}

uint32_t last_row_of(const Block& block) {
  return block.rows.empty() ? 0 : block.rows.back().row.number;
}

// Turns blocks into batches of the columns asked for. Blocks may come on several threads at once.
class Delivery {
public:
  Delivery(const Workbook& workbook, const Table& table, std::span<const uint32_t> columns,
           const assay_batch_sink& sink)
      : workbook_(workbook), table_(table), sink_(sink), width_(columns.size()),
        slots_(table.columns.empty() ? 0 : table.columns.back() + 1, not_asked),
        notes_(table.facts.notes) {
    for (uint32_t slot = 0; slot < columns.size(); ++slot) {
      slots_[table.columns.at(columns[slot])] = slot;
    }
  }

  bool is_asked_for(uint32_t column) const {
    return column < slots_.size() && slots_[column] != not_asked;
  }

  // `above` is the last row of the blocks before this one.
  void deliver(const Block& block, uint64_t part, uint32_t above, const MergedLabels& labels) {
    sdk::BatchWriter batch(sink_, width_, part, ASSAY_PLACES_ARE_ROWS);
    Notes notes;
    std::vector<Cell> filled;
    block.for_each_row(workbook_.strings(), [&](const Row& row, Cells cells) {
      if (as_written_) {
        add_blank_rows(std::exchange(above, row.number), row.number, batch);
      }
      if (is_data(row, cells, notes)) {
        if (!labels.empty()) {
          cells = filled = labels.filled(row.number, cells);
        }
        add(row.number, cells, batch, notes);
      }
    });
    batch.flush();
    workbook_.package().call().heartbeat();
    const std::lock_guard lock(mutex_);
    notes_.add(notes);
  }

  const Notes& notes() const { return notes_; }

private:
  static constexpr uint32_t not_asked = UINT32_MAX;

  // Those between two rows that have cells, within the table.
  void add_blank_rows(uint32_t above, uint32_t below, sdk::BatchWriter& batch) const {
    const bool is_within = above > 0 && above >= table_.header.last && below <= table_.last_row;
    for (uint32_t row = above + 1; is_within && row < below; ++row) {
      batch.end_row(row);
    }
  }

  bool repeats_header(Cells cells) const {
    const auto& header = table_.header_cells;
    return header.size() > 1 && !table_.header.looks_like_data &&
           std::equal(cells.begin(), cells.end(), header.begin(), header.end(),
                      [](const Cell& cell, const auto& name) {
                        return cell.column == name.first && trimmed(cell.text) == name.second;
                      });
  }

  bool is_data(const Row& row, Cells cells, Notes& notes) const {
    const Address at{row.number, cells[0].column};
    if (row.number >= table_.header.first && row.number <= table_.header.last) {
      return false;
    }
    const bool is_blank =
        drops_padding_ && std::all_of(cells.begin(), cells.end(), [](const Cell& cell) {
          return cell.kind == Kind::text && trimmed(cell.text).empty();
        });
    if (is_blank) {
      return as_written_ && row.number > table_.header.last && row.number <= table_.last_row;
    }
    if (row.number < table_.header.first) {
      if (!table_.header.is_given) {
        notes.add(Note::title, at);
      }
      return false;
    }
    if (row.number > table_.last_row || row.number == table_.header.units) {
      notes.add(row.number > table_.last_row ? Note::footer : Note::units, at);
      return false;
    }
    if (repeats_header(cells)) {
      notes.add(Note::repeated_header, at);
      return false;
    }
    if (row.sums_above || row.number == table_.closing_total ||
        has_total_label(row, cells, workbook_.epoch(), table_)) {
      if (totals_.note) {
        notes.add(*totals_.note, at);
      }
      if (!totals_.keeps) {
        return false;
      }
    }
    if (row.hidden) {
      notes.add(Note::hidden_rows, at);
    }
    return true;
  }

  void add(uint32_t row, Cells cells, sdk::BatchWriter& batch, Notes& notes) const {
    Spelling spelling;
    for (const Cell& cell : cells) {
      if (cell.kind == Kind::formula_zero && table_.facts.zeros_are_placeholders) {
        notes.add(Note::unstored_formula, {row, cell.column});
      } else if (const uint32_t slot = slots_[cell.column]; slot != not_asked) {
        Value value = value_of(cell, workbook_.epoch(), spelling);
        if (cell.kind == Kind::text && drops_padding_) {
          const std::string_view bare = trimmed(value.text);
          value.text = as_written_ && !bare.empty() ? value.text : bare;
          value.kind = value.text.empty() ? ASSAY_CELL_NULL : value.kind;
        }
        batch.set(slot, value.kind,
                  value.text.data() == spelling.data() ? batch.keep(value.text) : value.text);
        if (value.note) {
          notes.add(*value.note, {row, cell.column});
        }
      }
    }
    batch.end_row(row);
  }

  const Workbook& workbook_;
  const Table& table_;
  const assay_batch_sink& sink_;
  size_t width_;
  // With no header, the sheet is read as it stands.
  bool drops_padding_ = table_.header.last > 0;
  // For a contract: cells keep their padding, and a row with no values is a row.
  bool as_written_ = workbook_.package().call().flag_setting("read.as_written");
  TotalsRule totals_ = totals_rule(workbook_.package().call());
  std::vector<uint32_t> slots_; // by the sheet's column
  std::mutex mutex_;
  Notes notes_;
};

} // namespace

Source::Source(const sdk::Call& call)
    : call_(call), workbook_(Workbook::open(call)), budget_(call.count_setting("max_kept_bytes")) {}

std::vector<std::string> Source::tables() {
  std::vector<std::string> names;
  if (workbook_) {
    for (const Sheet& sheet : workbook_->sheets()) {
      names.push_back(sheet.name);
    }
  }
  return names;
}

const Table* Source::surveyed(uint32_t index) {
  if (!can_read_cells_) {
    can_read_cells_ = workbook_ && workbook_->load_lookups(SharedStrings::Keep::texts);
  }
  const auto [known, is_new] = tables_.try_emplace(index);
  if (is_new && *can_read_cells_) {
    known->second = survey_table(*workbook_, workbook_->sheets().at(index), budget_);
  }
  return known->second ? &*known->second : nullptr;
}

std::vector<std::string> Source::columns(uint32_t index) {
  const Table* table = surveyed(index);
  if (table == nullptr) {
    return {};
  }
  common::report_labels(call_, index, table->labels);
  return table->names;
}

void Source::scan(uint32_t index, std::span<const uint32_t> columns, const assay_batch_sink& sink) {
  const Table* table = surveyed(index);
  if (table == nullptr) {
    return;
  }
  const Sheet& sheet = workbook_->sheets()[index];
  Delivery delivery(*workbook_, *table, columns, sink);
  const auto for_each_block = [&](const auto& visit) {
    if (table->blocks) {
      std::ranges::for_each(*table->blocks, visit);
    } else {
      read_sheet(*workbook_, sheet, visit);
    }
  };
  MergedLabels labels(*table, [&](uint32_t column) { return delivery.is_asked_for(column); });
  if (!labels.empty()) {
    for_each_block([&](const Block& block) { labels.collect(block, workbook_->strings()); });
  }
  if (table->blocks && sink.in_order == 0) {
    call_.parallel(table->blocks->size(), [&](uint64_t part, uint32_t) {
      const uint32_t above = part == 0 ? 0 : last_row_of((*table->blocks)[part - 1]);
      delivery.deliver((*table->blocks)[part], part, above, labels);
    });
  } else {
    uint64_t next_part = 0;
    uint32_t above = 0;
    for_each_block([&](const Block& block) {
      delivery.deliver(block, next_part++, std::exchange(above, last_row_of(block)), labels);
    });
  }
  call_.fact("header_row", table->header.last);
  delivery.notes().report(call_, sheet.name, Notes::Reader::source);
  if (sheet.hidden) {
    call_.warning({.code = "xlsx.hidden-sheet",
                   .message = "the sheet is hidden in Excel",
                   .help = "check that it is meant to be used: it may be a draft or out of date",
                   .member = sheet.name});
  }
  if (table->columns.empty()) {
    call_.warning({.code = "xlsx.empty",
                   .message = "the sheet has no header and no rows",
                   .help = "the data may be on another sheet",
                   .member = sheet.name});
  }
}

} // namespace assay::xlsx
