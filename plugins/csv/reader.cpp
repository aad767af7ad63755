#include "csv/reader.hpp"

#include "csv/row_sorter.hpp"

#include <algorithm>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t stretch_size = size_t{1} << 20U;

// Masking needs every row; a filter or a contract wants the rows that a query would see.
bool wants_data_only(const sdk::Call& call) {
  return call.flag_setting("read.data_only") || call.flag_setting("read.as_written");
}

// Delivers the rows of the range that end before `damage`. False after reporting an error.
bool write_rows(const sdk::Call& call, const Layout& layout, assay_range range, size_t damage,
                sdk::EventWriter& events) {
  RowWalker walker(call, layout);
  const bool data_only = wants_data_only(call);
  RowSorter sorter(call, layout, range.begin);
  const auto keep = [&](std::string_view text) { return sdk::view(events.keep(text)); };
  const auto write_row = [&](const auto& row) {
    const bool blank = is_blank(row);
    if (row.end >= damage || sorter.has_met_another_table(row, blank)) {
      return;
    }
    const bool is_wanted = !data_only ? !blank
                           : blank    ? sorter.is_blank_data(row)
                                      : sorter.is_data(row);
    if (!is_wanted || row.width != layout.width()) {
      return;
    }
    events.add({ASSAY_EVENT_OBJECT_BEGIN, 0, {}, {}, row.begin, row.begin, row.begin});
    size_t width = row.width;
    // Separators at the end of every row make no keys.
    while (data_only && width > 1 && layout.table.names[width - 1].empty() &&
           row.cell(width - 1).is_empty_in_row_of(row.width)) {
      --width;
    }
    for (size_t column = 0; column < width; ++column) {
      const Cell cell = row.cell(column);
      events.add({ASSAY_EVENT_STRING, 0, sdk::text(layout.table.names[column]),
                  sdk::text(walker.text(row, cell, keep)), cell.begin, cell.end, cell.begin});
    }
    events.add({ASSAY_EVENT_OBJECT_END, 0, {}, {}, row.end, row.end, row.end});
  };
  const size_t limit = std::min({range.end, layout.data_end, damage});
  for (size_t begin = range.begin; begin < limit && !sorter.notes().refuse();) {
    const size_t end = walker.walk({begin, std::min(limit, begin + stretch_size)}, write_row);
    // The events' keys live only as long as the layout.
    events.flush();
    call.progress(begin, end);
    begin = end;
  }
  if (data_only && range.begin == layout.data_begin) {
    sorter.notes().add(layout.table.notes);
  }
  if (data_only || sorter.notes().refuse()) {
    sorter.notes().report(site_of(call), grid::Notes::Rigour::strict);
  }
  return !sorter.notes().refuse();
}

} // namespace

void read(const sdk::Call& call, sdk::EventWriter& events) {
  Layout layout(call.bytes(), Options(call));
  // Cells under a wrong key would escape masking, so a doubt about the header is an error here.
  if (!check_table(call, layout, grid::Notes::Rigour::strict)) {
    return;
  }
  const Survey found = survey(call, layout, piece_bytes(call));
  if (wants_data_only(call)) {
    report_reading(call, layout);
    report_rows_in_cells(call, layout, found.faults);
  }
  const RowError* fault = found.faults.first_error();
  const size_t damage =
      std::min(fault != nullptr ? fault->offset : npos, found.bad_byte.value_or(npos));
  if (!write_rows(call, layout, {layout.data_begin, layout.data_end}, damage, events)) {
    return;
  }
  if (damage == found.bad_byte) {
    report_bad_byte(call, damage);
  } else if (fault != nullptr) {
    report_fault(call, layout, *fault, ASSAY_SEVERITY_ERROR);
  }
}

// A range is read with what the first rows tell, and unchecked. Any other file is left to `read`.
std::vector<assay_range> split(const sdk::Call& call, uint64_t target_bytes) {
  Layout layout(call.bytes(), Options(call));
  if (!has_sound_head(call.bytes(), layout) || layout.table.has_doubtful_header() ||
      layout.table.notes.refuse()) {
    return {};
  }
  const Dialect detected = layout.dialect;
  Survey found = survey(call, layout, target_bytes);
  const bool is_plain = found.is_clean() && layout.dialect == detected &&
                        found.faults.total(RowError::Kind::rows_in_cell) == 0;
  return is_plain ? std::move(found.pieces) : std::vector<assay_range>();
}

void read_range(const sdk::Call& call, assay_range range, sdk::EventWriter& events) {
  const Layout layout(call.bytes(), Options(call));
  if (range.begin == layout.data_begin && wants_data_only(call)) {
    report_reading(call, layout);
  }
  write_rows(call, layout, range, npos, events);
}

} // namespace assay::csv
