#include "xlsx/table.hpp"

#include "common/labels.hpp"
#include "common/totals_row.hpp"
#include "xlsx/second_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::xlsx {
namespace {

// A column with no name goes by its letters.
std::vector<std::string> lettered_names(const Table& table) {
  std::vector<std::string> names = table.names;
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty()) {
      names[index] = column_letters(table.columns[index]);
    }
  }
  return names;
}

// Watches the rows go by, and keeps only what the table's shape depends on.
class Survey {
public:
  Survey(const Workbook& workbook, std::optional<uint64_t> header_row)
      : workbook_(workbook), header_row_(header_row) {}

  void add(const Block& block) {
    size_t left = block.rows.size();
    block.for_each_row(workbook_.strings(), [&](const Row& row, std::span<const Cell> cells) {
      const auto sampled = [&] { return sample_of(row, cells, workbook_.epoch()); };
      if (header_row_ ? row.number <= *header_row_ : sample_.size() < common::header_sample_rows) {
        slide(sample_, sampled(), common::header_sample_rows);
      } else if (header_row_ && below_named_.size() < common::header_sample_rows) {
        slide(below_named_, sampled(), common::header_sample_rows);
      }
      if (--left < tail_rows) {
        slide(tail_, sampled(), tail_rows);
      }
      const bool follows_blank = row.number > last_row_ + 1;
      if (row.number > header_row_.value_or(0) && headers_.wants(cells, follows_blank)) {
        headers_.add(sampled());
      }
      measure(row.number, cells, follows_blank);
    });
  }

  // False if the row that was named as the header is blank.
  bool shape(Table& table) {
    const std::vector<Area>& merges = table.facts.merges;
    if (!header_row_) {
      table.header = find_header(sample_, merges_near_top(merges));
    } else if (*header_row_ > 0 && last_row_ > 0) {
      if (sample_.empty() || sample_.back().number != *header_row_) {
        return false;
      }
      table.header = {
          .first = sample_.back().number, .last = sample_.back().number, .is_given = true};
    }
    table.columns = columns_from(std::max(table.header.first, 1U));
    table.names = column_names(table.header, sample_, table.columns, merges_near_top(merges));
    const auto header = std::ranges::find(sample_, table.header.first, &SampleRow::number);
    if (header != sample_.end()) {
      const std::span<const SampleRow> above(sample_.begin(), header);
      table.labels =
          common::labels_of(as_grid(above, table.columns), table.names, lettered_names(table),
                            !above.empty() && above.back().number + 1 < header->number);
    }
    for (const SampleRow& row : sample_) {
      if (row.number == table.header.last) {
        table.header_cells = row.cells;
      }
    }
    const bool has_footer = table.header_cells.size() > 1 && last_data_row_ > table.header.last;
    table.last_row = has_footer ? last_data_row_ : last_row_;
    judge_rows(table);
    return true;
  }

private:
  static constexpr size_t tail_rows = 12;

  // Looks for other tables and for a closing total. It uses up the samples.
  void judge_rows(Table& table) {
    std::ranges::move(below_named_, std::back_inserter(sample_));
    std::erase_if(sample_, [&](const SampleRow& row) {
      return row.number < table.header.last || row.number > table.last_row;
    });
    if (table.header.last > 0) {
      headers_.conclude(table, sample_);
    }
    // Sums can be checked only if all the rows are at hand.
    auto& last = !sample_.empty() && sample_.back().number == table.last_row ? sample_ : tail_;
    std::erase_if(last, [&](const SampleRow& row) {
      return row.number <= table.header.last || row.number > table.last_row;
    });
    if (const auto rows = as_grid(last, table.columns);
        !rows.empty() && common::is_closing_total(rows.back(), {rows.begin(), rows.end() - 1})) {
      table.closing_total = last.back().number;
    }
  }

  static void slide(std::vector<SampleRow>& window, SampleRow row, size_t size) {
    if (!row.cells.empty()) {
      window.push_back(std::move(row));
    }
    if (window.size() > size) {
      window.erase(window.begin());
    }
  }

  void measure(uint32_t row, std::span<const Cell> cells, bool follows_blank) {
    if (last_rows_.size() <= cells.back().column) {
      last_rows_.resize(cells.back().column + 1);
    }
    for (const Cell& cell : cells) {
      last_rows_[cell.column] = row;
    }
    const bool is_note = cells.size() == 1 && cells[0].kind == Kind::text &&
                         (last_row_ > last_data_row_ || follows_blank) &&
                         common::looks_like_note(cells[0].text);
    last_data_row_ = is_note ? last_data_row_ : row;
    last_row_ = row;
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

  const Workbook& workbook_;
  std::optional<uint64_t> header_row_;
  std::vector<SampleRow> sample_;
  std::vector<SampleRow> below_named_; // a header that an option names ends the sample
  std::vector<SampleRow> tail_;
  SecondTableWatch headers_;
  std::vector<uint32_t> last_rows_; // by column: the last row that has a value in it
  uint32_t last_row_ = 0;
  uint32_t last_data_row_ = 0;
};

void name_the_unnamed(Table& table) {
  for (size_t index = 0; index < table.columns.size(); ++index) {
    if (table.names[index].empty() && table.header.last > 0) {
      table.facts.notes.add(Note::unnamed_column, {table.header.last, table.columns[index]});
    }
  }
  table.names = lettered_names(table);
}

void note_merges(Table& table) {
  const Header& header = table.header;
  if (header.has_unmerged_groups) {
    table.facts.notes.add(Note::merged_header, {header.first, table.columns.front()});
  }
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
  Survey survey(workbook, header_row);
  Table table;
  table.blocks.emplace();
  uint64_t memory = 0;
  auto facts = read_sheet(workbook, sheet, [&](Block&& block) {
    survey.add(block);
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
  if (!check_stands_alone(call, table, sheet.name)) {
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
