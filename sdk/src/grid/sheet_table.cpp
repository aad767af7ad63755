#include "sheet_table.hpp"

#include "other_tables.hpp"
#include "signs.hpp"

#include <algorithm>

namespace assay::grid {
namespace {

// These columns, and one for each run of empty ones between them.
std::vector<uint32_t> with_gaps(std::span<const uint32_t> columns) {
  std::vector<uint32_t> all;
  for (const uint32_t column : columns) {
    if (!all.empty() && all.back() + 1 < column) {
      all.push_back(column - 1);
    }
    all.push_back(column);
  }
  return all;
}

uint32_t position_of(uint32_t column, std::span<const uint32_t> columns) {
  return std::ranges::lower_bound(columns, column) - columns.begin();
}

std::vector<Area> merges_in(Rows head, std::span<const uint32_t> columns,
                            std::span<const Area> merges) {
  std::vector<Area> near;
  for (const auto& [first, last] : merges) {
    // More than one for each column would overlap.
    if (!head.empty() && first.row <= head.back().number && last.row >= head.front().number &&
        near.size() < max_columns) {
      near.push_back({{first.row, position_of(first.column, columns) + 1},
                      {last.row, position_of(last.column + 1, columns)}});
    }
  }
  return near;
}

// The header of the sheet's named table, if that spans the sheet and only titles are above it.
std::optional<size_t> declared_header(const Workbook& workbook, size_t sheet, Rows head,
                                      std::span<const uint32_t> columns) {
  const auto table = std::ranges::find(workbook.named_tables, sheet, &NamedTable::sheet);
  if (table == workbook.named_tables.end() || !table->has_header || columns.empty() ||
      columns.front() < table->area.first.column || columns.back() > table->area.last.column) {
    return std::nullopt;
  }
  const auto header = std::ranges::find(head, table->area.first.row, &Row::number);
  const auto is_full = [&](const Row& row) { return filled(row) == columns.size(); };
  return header != head.end() && std::none_of(head.begin(), header, is_full)
             ? std::optional<size_t>(header - head.begin())
             : std::nullopt;
}

// A column with no name goes by its letters.
void name_columns(SheetTable& table, std::span<const uint32_t> sampled) {
  Layout& layout = table.layout;
  for (const uint32_t column : table.columns) {
    const size_t position = position_of(column, sampled);
    const bool has_name = position < layout.names.size() && !layout.names[position].empty();
    table.names.push_back(has_name ? layout.names[position] : column_letters(column));
    if (!has_name && layout.header_row > 0) {
      layout.notes.add(Note::unnamed_column, {layout.header_row, column});
    }
  }
}

} // namespace

template <typename Visit> void SheetSurvey::for_each_row(const Block& block, Visit visit) const {
  block.for_each_row(workbook_.strings, [&](const SheetRow& row, Cells all) {
    const Cells cells = within(options_, all);
    const bool is_skipped =
        options_.header_row && row.number > options_.header_row && row.number < options_.data_row;
    if (!cells.empty() && row.number <= options_.last_row && !is_skipped &&
        !is_named_comment(options_, cells)) {
      visit(row, cells);
    }
  });
}

void SheetSurvey::add(const SharedBlock& block) {
  const uint32_t before = last_row_;
  for_each_row(*block, [&](const SheetRow& row, Cells cells) {
    if (kept_from_start_ < head_rows) {
      keep_if_near_top(row, cells);
    }
    watch_for_header(row, cells);
    if (last_rows_.size() <= cells.back().column) {
      last_rows_.resize(cells.back().column + 1);
    }
    for (const Cell& cell : cells) {
      last_rows_[cell.column] = row.number;
    }
    last_row_ = row.number;
  });
  if (last_row_ > before) {
    last_blocks_.push_back(block);
  }
  if (last_blocks_.size() > 2) {
    last_blocks_.pop_front();
  }
}

// A name may be merged down into a given header from the rows above it.
void SheetSurvey::keep_if_near_top(const SheetRow& row, Cells cells) {
  const uint64_t start = options_.header_row.value_or(0);
  if (row.number + head_rows > start) {
    if (KeptRow kept(row, cells, workbook_.epoch); !kept.cells.empty()) {
      head_.push_back(std::move(kept));
      kept_from_start_ += row.number >= start ? 1 : 0;
    }
  }
}

void SheetSurvey::watch_for_header(const SheetRow& row, Cells cells) {
  const bool follows_blank = row.number > last_row_ + 1;
  if (follows_blank || run_.size() == run_rows) {
    end_run();
  }
  if (!run_.empty() || (follows_blank && cells[0].kind == Kind::text &&
                        row.number > std::max(options_.header_row.value_or(0), options_.data_row) &&
                        plain_runs_.size() <= head_rows)) {
    run_.emplace_back(row, cells, workbook_.epoch);
  }
}

// The table's own header is not known yet, so the layout judges these runs again.
void SheetSurvey::end_run() {
  const std::vector<Row> rows = side_by_side(run_);
  if (const OtherTable verdict = table_after_blank(rows); verdict != OtherTable::none) {
    std::vector<KeptRows>& runs = verdict == OtherTable::plain ? plain_runs_ : possible_runs_;
    const size_t header = count_titles(rows);
    const bool is_again = runs.size() > 1 && header < runs.back().size() &&
                          runs.back()[header].cells == run_[header].cells;
    if (runs.size() <= head_rows && !is_again) {
      runs.push_back(std::move(run_));
    }
  }
  run_.clear();
}

SheetSurvey::KeptRows SheetSurvey::tail() const {
  std::vector<uint32_t> numbers;
  for (const SharedBlock& block : last_blocks_) {
    for_each_row(*block, [&](const SheetRow& row, Cells) { numbers.push_back(row.number); });
  }
  const uint64_t first = std::max<uint64_t>(
      options_.data_row, numbers.size() > tail_rows ? numbers[numbers.size() - tail_rows] : 0);
  KeptRows rows;
  for (const SharedBlock& block : last_blocks_) {
    for_each_row(*block, [&](const SheetRow& row, Cells cells) {
      if (row.number >= first && rows.emplace_back(row, cells, workbook_.epoch).cells.empty()) {
        rows.pop_back();
      }
    });
  }
  return rows;
}

std::vector<uint32_t> SheetSurvey::columns_from(uint64_t row) const {
  std::vector<uint32_t> columns;
  for (uint32_t column = 1; column < last_rows_.size(); ++column) {
    if (last_rows_[column] >= std::max<uint64_t>(row, 1)) {
      columns.push_back(column);
    }
  }
  return columns;
}

std::optional<SheetTable> SheetSurvey::finish(const Site& site, size_t sheet,
                                              std::span<const Area> merges) {
  end_run();
  const std::vector<uint32_t> sampled = with_gaps(columns_from(options_.header_row.value_or(0)));
  const KeptRows last_rows = tail();
  const std::vector<Row> head = side_by_side(head_, sampled);
  const std::vector<Row> last = side_by_side(last_rows, sampled);
  if (const uint64_t named = options_.header_row.value_or(0);
      named > 0 && last_row_ > 0 && std::ranges::find(head, named, &Row::number) == head.end()) {
    site.report(ASSAY_SEVERITY_UNCHECKED,
                {.code = "header-row",
                 .message = "row " + std::to_string(named) + ", named as the header, is blank",
                 .help = "give header_row or range the row's number as the sheet shows it"},
                {named});
    return std::nullopt;
  }
  const auto declared = options_.header_row || options_.data_row > 0
                            ? std::nullopt
                            : declared_header(workbook_, sheet, head, sampled);
  const std::vector<Area> near = declared ? std::vector<Area>() : merges_in(head, sampled, merges);
  const Sample sample{head, last, RowEnds::open, near, sampled};
  const HeaderChoice choice =
      declared ? HeaderChoice{*declared} : choose_header(head, RowEnds::open, options_);
  SheetTable table{options_, {sample, choice, options_}, {}, {}, last_row_};
  Layout& layout = table.layout;
  // What a doubtful header holds may be data, which must not be shown as names.
  if (!layout.check_header(site, ASSAY_SEVERITY_UNCHECKED)) {
    return std::nullopt;
  }
  layout.judge_rows(sample);
  for (const auto* runs : {&plain_runs_, &possible_runs_}) {
    for (const KeptRows& run : *runs) {
      if (table.holds(run.front().row.number)) {
        layout.note_other_table(side_by_side(run), layout.notes);
      }
    }
  }
  if (layout.notes.refuse()) {
    layout.notes.report(site, Notes::Rigour::lenient);
    return std::nullopt;
  }
  table.columns = columns_from(layout.header_top);
  name_columns(table, sampled);
  for (const auto& [first, last_cell] : merges) {
    if (table.holds(first.row) && std::ranges::binary_search(table.columns, first.column)) {
      layout.notes.add(Note::merged_cells, {first.row, first.column});
    }
  }
  return table;
}

} // namespace assay::grid
