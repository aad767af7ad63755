#include "xlsx/header.hpp"

#include "common/first_row.hpp"
#include "common/header_levels.hpp"

#include <algorithm>

namespace assay::xlsx {
namespace {

using Merges = std::span<const Area>;

std::vector<Area> merges_in_row(Merges merges, uint32_t row) {
  std::vector<Area> found;
  for (const Area& merge : merges) {
    // More than one for each column would overlap.
    if (merge.first.row <= row && row <= merge.last.row && found.size() < max_columns) {
      found.push_back(merge);
    }
  }
  return found;
}

const Area* merge_over(Merges merges, Address cell) {
  const auto found = std::find_if(merges.begin(), merges.end(),
                                  [&](const Area& merge) { return merge.holds(cell); });
  return found == merges.end() ? nullptr : &*found;
}

// How many of the cells of `below` stand under a label of `above` that spans several columns.
size_t count_grouped(const SampleRow& above, const SampleRow& below, Merges merges) {
  if (below.number != above.number + 1) {
    return 0;
  }
  const std::vector<Area> near = merges_in_row(merges, above.number);
  const auto count = std::ranges::count_if(below.cells, [&](const auto& cell) {
    const Area* merge = merge_over(near, {above.number, cell.first});
    return merge != nullptr && merge->last.column > merge->first.column &&
           merge->last.row == above.number && !above.text_at(merge->first.column).empty();
  });
  // One label at the table's left edge is its title, unless it is one word over only some columns.
  const auto& [column, label] = above.cells[0];
  const bool is_title = above.cells.size() == 1 && column <= below.cells[0].first &&
                        (count == std::ssize(below.cells) || label.find(' ') != std::string::npos);
  return is_title ? 0 : count;
}

// Whether a row's only label is merged across columns, as a title often is.
bool is_banner(const SampleRow& row, Merges merges) {
  const Area* merge = merge_over(merges, {row.number, row.cells[0].first});
  return row.cells.size() == 1 && merge != nullptr && merge->last.column > merge->first.column;
}

std::string_view text_at(std::span<const SampleRow> sample, Address cell) {
  const auto row = std::find_if(sample.begin(), sample.end(),
                                [&](const SampleRow& known) { return known.number == cell.row; });
  return row == sample.end() ? std::string_view() : row->text_at(cell.column);
}

} // namespace

Header find_header(std::span<const SampleRow> sample, Merges merges) {
  if (sample.empty()) {
    return {};
  }
  const std::vector<common::LeadingRow> rows = as_grid(sample);
  common::HeaderChoice choice = common::choose_header(rows, common::RowEnds::open);
  if (choice.rival && is_banner(sample[choice.row], merges)) {
    choice = {*choice.rival};
  }
  size_t first = choice.row;
  size_t last = choice.row;
  while (first > 0 && count_grouped(sample[first - 1], sample[first], merges) > 1) {
    --first;
  }
  while (last + 2 < sample.size() && !common::looks_like_data(rows[last + 1])) {
    const SampleRow& below = sample[last + 1];
    const size_t grouped = count_grouped(sample[last], below, merges);
    // A cell under an ordinary name is data. One under no name may be a name itself.
    const auto unnamed = std::count_if(below.cells.begin(), below.cells.end(), [&](auto& cell) {
      return sample[last].text_at(cell.first).empty() ||
             merge_over(merges, {sample[last].number, cell.first}) != nullptr;
    });
    if (grouped < 2 || unnamed < std::ssize(below.cells)) {
      break;
    }
    ++last;
  }
  const bool is_doubtful = choice.rival && *choice.rival > last;
  Header header{sample[first].number, sample[last].number,
                is_doubtful ? sample[*choice.rival].number : 0,
                common::looks_like_first_data_row(std::span(rows).subspan(last))};
  if (first == last && first > 0 &&
      !common::join_levels(std::span(rows).subspan(first - 1)).empty()) {
    header.first = sample[first - 1].number;
    header.has_unmerged_groups = true;
  }
  if (common::starts_with_units(std::span(rows).subspan(last + 1))) {
    header.units = sample[last + 1].number;
  }
  return header;
}

std::vector<std::string> column_names(const Header& header, std::span<const SampleRow> sample,
                                      std::span<const uint32_t> columns, Merges merges) {
  if (header.has_unmerged_groups) {
    const auto upper = std::ranges::find(sample, header.first, &SampleRow::number);
    return common::join_levels(as_grid({upper, sample.end()}, {columns.begin(), columns.end()}));
  }
  std::vector<std::string> names(columns.size());
  for (uint32_t row = header.first; row > 0 && row <= header.last; ++row) {
    const std::vector<Area> near = merges_in_row(merges, row);
    for (size_t index = 0; index < columns.size(); ++index) {
      Address cell{row, columns[index]};
      if (const Area* merge = merge_over(near, cell)) {
        if (row > header.first && merge->first.row < row) {
          continue;
        }
        cell = merge->first;
      }
      const std::string_view level = text_at(sample, cell);
      names[index].append(names[index].empty() || level.empty() ? "" : " ").append(level);
    }
  }
  return names;
}

} // namespace assay::xlsx
