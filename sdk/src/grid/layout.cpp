#include "first_row.hpp"
#include "footer.hpp"
#include "header_levels.hpp"
#include "other_tables.hpp"
#include "signs.hpp"
#include "totals.hpp"

#include <assay/grid/layout.hpp>

#include <algorithm>

namespace assay::grid {
namespace {

bool starts_as_comment(const Row& row) {
  const std::string_view text = first_text(row);
  return text == "#" || text.starts_with("# ") || text.starts_with("## ");
}

template <typename Test> Rows leading(Rows rows, Test test) {
  return rows.first(std::ranges::find_if_not(rows, test) - rows.begin());
}

} // namespace

Layout::Layout(const Sample& sample, HeaderChoice choice, const Options& options)
    : options_(options), header_index_(choice.row), data_index_(choice.row) {
  const Rows head = sample.head;
  if (head.empty()) {
    return;
  }
  if (options.is_headless()) {
    names.resize(head[choice.row].cells.size());
    notes.add(Note::title, {head[0].place}, choice.row);
    // Such a sheet is read as it stands.
    if (sample.ends == RowEnds::open) {
      return;
    }
  } else {
    take_header(sample, choice);
  }
  if (names.size() < 2 || (sample.ends == RowEnds::open && filled(head[header_index_]) < 2)) {
    return;
  }
  const Rows data = head.subspan(data_index_);
  // "# of orders" may well name a row.
  finds_comments_ = !options.comment && std::ranges::none_of(data, [&](const Row& row) {
    return starts_as_comment(row) && row.cells.size() == names.size() && looks_like_data(row);
  });
  if (options.last_row == Options::no_limit && !data.empty()) {
    const size_t above =
        leading(sample.tail, [&](const Row& row) { return row.place < data[0].place; }).size();
    if (const Rows found = find_footer(data, sample.tail.subspan(above), names.size());
        !found.empty()) {
      footer = found[0].place;
      notes.add(Note::footer, {footer}, found.size());
    }
  }
}

void Layout::take_header(const Sample& sample, HeaderChoice choice) {
  const Rows head = sample.head;
  const Levels levels =
      options_.header_row ? Levels{choice.row, choice.row} : find_levels(sample, choice);
  names = names_of(sample, levels);
  header_index_ = levels.last;
  header_row = head[levels.last].number;
  header_top = head[levels.first].place;
  if (levels.rival) {
    rival_row_ = head[*levels.rival].number;
    rival_place_ = head[*levels.rival].place;
  } else if (!options_.header_row) {
    notes.add(Note::title, {head[0].place}, levels.first);
  }
  notes.add(Note::merged_header, {header_top}, levels.first < levels.last ? 1 : 0);
  if (const auto cells = filled_cells(head[levels.last]); cells.size() > 1) {
    header_cells_.assign(cells.begin(), cells.end());
  }
  data_index_ = leading(head, [&](const Row& row) {
                  return row.number <= header_row || row.number < options_.data_row;
                }).size();
  if (!options_.header_row && options_.data_row == 0) {
    take_subheader(head.subspan(levels.last));
  }
}

void Layout::take_subheader(Rows table) {
  if (starts_with_units(table.subspan(1))) {
    subheader_ = table[1].place;
  } else if (has_second_header(table)) {
    subheader_ = table[1].place;
    subheader_note_ = Note::second_header;
    name_the_gaps(names, table[1]);
  }
}

void Layout::judge_rows(const Sample& sample) {
  if (sample.head.empty()) {
    return;
  }
  const auto is_data = [&](const Row& row) {
    return row.place < footer && row.place != subheader_ && !is_comment(row);
  };
  std::vector<Row> table{sample.head[header_index_]};
  std::ranges::copy_if(sample.head.subspan(data_index_), std::back_inserter(table), is_data);

  const auto last = std::find_if(sample.tail.rbegin(), sample.tail.rend(), is_data);
  if (last != sample.tail.rend() &&
      is_closing_total(*last, leading(Rows(table).subspan(1),
                                      [&](const Row& row) { return row.place < last->place; }))) {
    closing_total_ = last->place;
  }
  if (header_row == 0) {
    return;
  }
  if (!options_.header_row && looks_like_first_data_row(table)) {
    notes.add(Note::header_is_data, {table[0].place});
    header_cells_.clear();
  }
  if (const auto [verdict, position] = find_table_beside(table); verdict != OtherTable::none) {
    const auto column = static_cast<uint32_t>(
        sample.columns.empty() ? options_.first_column + position : sample.columns[position]);
    notes.add(verdict == OtherTable::plain && !options_.header_row ? Note::table_beside
                                                                   : Note::possible_table_beside,
              {table[0].place, column});
  }
  if (const auto row = find_header_among_data(table)) {
    notes.add(Note::possible_table_below, {table[*row].place});
  }
}

bool Layout::check_header(const Site& site, uint32_t severity) const {
  if (rival_row_ == 0) {
    return true;
  }
  const std::string upper = std::to_string(rival_row_);
  const std::string lower = std::to_string(header_row);
  site.report(
      severity,
      {.code = "header-doubt",
       .message = "row " + upper + " may be the header, or a title above a header in row " + lower,
       .help = "set the header_row option to " + upper + " or " + lower +
               ", and data_row if more rows of names follow it" +
               (site.sheet ? "" : "; for a single column, set delimiter to none")},
      {rival_place_});
  return false;
}

bool Layout::is_comment(const Row& row) const {
  return finds_comments_ && starts_as_comment(row) &&
         (filled(row) == 1 || row.cells.size() != names.size());
}

bool Layout::repeats_header(const Row& row) const {
  return filled(row) == header_cells_.size() && !header_cells_.empty() &&
         std::ranges::equal(filled_cells(row), header_cells_);
}

bool Layout::note_other_table(Rows run, Notes& found) const {
  // The same header again only goes on with the same table.
  run = leading(run, [&](const Row& row) { return !repeats_header(row); });
  const OtherTable verdict = header_row == 0 ? OtherTable::none : table_after_blank(run);
  const bool refuses = verdict == OtherTable::plain && !options_.header_row;
  if (verdict != OtherTable::none) {
    found.add(refuses ? Note::table_below : Note::possible_table_below,
              {run[count_titles(run)].place});
  }
  return refuses;
}

} // namespace assay::grid
