#include "xlsx/table.hpp"

#include "common/header_row.hpp"
#include "xlsx/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::xlsx {
namespace {

// Watches the rows go by, and keeps only what the table's shape depends on.
class Survey {
public:
  Survey(Epoch epoch, std::optional<uint64_t> header_row)
      : epoch_(epoch), header_row_(header_row) {}

  void add(const Row& row, std::span<const Cell> cells) {
    if (header_row_ ? row.number <= *header_row_ : sample_.size() < common::header_sample_rows) {
      add_to_sample(row, cells);
    }
    if (last_rows_.size() <= cells.back().column) {
      last_rows_.resize(cells.back().column + 1);
    }
    for (const Cell& cell : cells) {
      last_rows_[cell.column] = row.number;
    }
    const bool is_note = cells.size() == 1 && cells[0].kind == Kind::text &&
                         (last_row_ > last_data_row_ || row.number > last_row_ + 1) &&
                         common::looks_like_note(cells[0].text);
    last_data_row_ = is_note ? last_data_row_ : row.number;
    last_row_ = row.number;
  }

  // False if the row that was named as the header is blank.
  bool shape(Table& table) const {
    const std::vector<Area>& merges = table.facts.merges;
    if (!header_row_) {
      table.header = find_header(sample_, columns_from(1), merges_near_top(merges));
    } else if (*header_row_ > 0 && last_row_ > 0) {
      if (sample_.empty() || sample_.back().number != *header_row_) {
        return false;
      }
      table.header = {sample_.back().number, sample_.back().number};
    }
    table.columns = columns_from(std::max(table.header.first, 1U));
    table.names = column_names(table.header, sample_, table.columns, merges_near_top(merges));
    for (const SampleRow& row : sample_) {
      if (row.number == table.header.last) {
        table.header_cells = row.cells;
      }
    }
    const bool has_footer = table.header_cells.size() > 1 && last_data_row_ > table.header.last;
    table.last_row = has_footer ? last_data_row_ : last_row_;
    return true;
  }

private:
  void add_to_sample(const Row& row, std::span<const Cell> cells) {
    SampleRow sampled{row.number, {}};
    Spelling spelling;
    for (const Cell& cell : cells) {
      // A formula with no value still shows that its row holds data.
      const std::string_view text =
          cell.kind == Kind::unstored ? "0" : trimmed(value_of(cell, epoch_, spelling).text);
      if (!text.empty()) {
        sampled.cells.emplace_back(cell.column, text);
      }
    }
    if (sampled.cells.empty()) {
      return;
    }
    if (sample_.size() == common::header_sample_rows) {
      sample_.erase(sample_.begin());
    }
    sample_.push_back(std::move(sampled));
  }

  std::vector<uint32_t> columns_from(uint32_t row) const {
    std::vector<uint32_t> columns;
    for (uint32_t column = 1; column < last_rows_.size(); ++column) {
      if (last_rows_[column] >= row) {
        columns.push_back(column);
      }
    }
    return columns;
  }

  std::vector<Area> merges_near_top(const std::vector<Area>& merges) const {
    std::vector<Area> near;
    for (const Area& merge : merges) {
      if (!sample_.empty() && merge.first.row <= sample_.back().number &&
          merge.last.row >= sample_.front().number && near.size() < max_columns) {
        near.push_back(merge);
      }
    }
    return near;
  }

  Epoch epoch_;
  std::optional<uint64_t> header_row_;
  std::vector<SampleRow> sample_;
  std::vector<uint32_t> last_rows_; // by column: the last row that has a value in it
  uint32_t last_row_ = 0;
  uint32_t last_data_row_ = 0;
};

void name_the_unnamed(Table& table) {
  for (size_t index = 0; index < table.columns.size(); ++index) {
    if (table.names[index].empty()) {
      table.names[index] = column_letters(table.columns[index]);
      if (table.header.last > 0) {
        table.facts.notes.add(Note::unnamed_column, {table.header.last, table.columns[index]});
      }
    }
  }
}

void note_merges(Table& table) {
  const Header& header = table.header;
  for (const Area& merge : table.facts.merges) {
    if (merge.first.row > header.last && merge.first.row <= table.last_row) {
      table.facts.notes.add(Note::merged_cells, merge.first);
    } else if (header.first < header.last && merge.first.row >= header.first &&
               merge.first.row <= header.last) {
      table.facts.notes.add(Note::merged_header, merge.first);
    }
  }
}

} // namespace

std::optional<Table> survey_table(const Workbook& workbook, const Sheet& sheet, uint64_t& budget) {
  const sdk::Call& call = workbook.package().call();
  constexpr std::string_view option = "read.header_row";
  const auto header_row =
      call.setting(option) ? std::optional(call.count_setting(option)) : std::nullopt;
  Survey survey(workbook.epoch(), header_row);
  Table table;
  table.blocks.emplace();
  uint64_t memory = 0;
  auto facts = read_sheet(workbook, sheet, [&](Block&& block) {
    block.for_each_row(workbook.strings(), [&](const Row& row, std::span<const Cell> cells) {
      survey.add(row, cells);
    });
    memory += block.memory();
    if (memory <= budget) {
      table.blocks->push_back(std::move(block));
    } else {
      table.blocks.reset();
    }
  });
  if (!facts) {
    return std::nullopt;
  }
  if (facts->notes.has_damage()) {
    facts->notes.report(call, sheet.name, Notes::Reader::source);
    return std::nullopt;
  }
  table.facts = std::move(*facts);
  if (!survey.shape(table)) {
    call.unchecked({.code = "xlsx.header-row",
                    .message = fmt::format("row {}, named as the header, is blank", *header_row),
                    .help = "set the header_row option to the row's number as Excel shows it",
                    .line = *header_row,
                    .member = sheet.name});
    return std::nullopt;
  }
  // What a doubtful header holds may be data, which must not be shown as names.
  if (const Header& header = table.header; header.rival > 0) {
    call.unchecked(
        {.code = "xlsx.header-doubt",
         .message = fmt::format("row {} may be the header, or a title above a header in row {}",
                                header.last, header.rival),
         .help = fmt::format("set the header_row option to {} or {}", header.last, header.rival),
         .line = header.last,
         .member = sheet.name});
    return std::nullopt;
  }
  if (table.header.looks_like_data) {
    table.facts.notes.add(Note::header_is_data, {table.header.last, table.columns.front()});
  }
  name_the_unnamed(table);
  note_merges(table);
  budget -= table.blocks ? memory : 0;
  return table;
}

} // namespace assay::xlsx
