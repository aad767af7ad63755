#include "csv/source.hpp"

#include "csv/cells.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace assay::csv {

Source::Source(const sdk::Call& call) : call_(call), layout_(call.bytes(), Options(call)) {}

bool Source::has_sound_header() {
  if (!sound_header_) {
    sound_header_ = check_table(call_, layout_, grid::Notes::Rigour::lenient);
  }
  return *sound_header_;
}

const Survey& Source::surveyed() {
  if (!survey_) {
    survey_ = survey(call_, layout_, piece_bytes(call_));
  }
  return *survey_;
}

// Separators at the end of every row make no columns, unless some row has a value there.
size_t Source::used_width() {
  std::vector<uint32_t> unnamed;
  for (size_t column = layout_.width(); column > 1 && layout_.table.names[column - 1].empty();
       --column) {
    unnamed.push_back(column - 1);
  }
  if (unnamed.empty()) {
    return layout_.width();
  }
  std::reverse(unnamed.begin(), unnamed.end());
  std::vector<std::atomic<bool>> used(unnamed.size());
  const auto note_use = [](void* state, const assay_batch* batch) {
    auto& flags = *static_cast<decltype(used)*>(state);
    for (size_t slot = 0; slot < flags.size(); ++slot) {
      if (std::any_of(batch->columns[slot], batch->columns[slot] + batch->rows,
                      [](const assay_cell& cell) { return cell.kind != ASSAY_CELL_NULL; })) {
        flags[slot] = true;
      }
    }
    return ASSAY_OK;
  };
  scan_cells(call_, layout_, surveyed(), unnamed, {sizeof(assay_batch_sink), 0, &used, note_use});
  return layout_.width() - (std::find(used.rbegin(), used.rend(), true) - used.rbegin());
}

std::vector<std::string> Source::columns(uint32_t /*table*/) {
  // What a damaged or doubtful header holds may be data, which must not be shown as names.
  if (!has_sound_header()) {
    return {};
  }
  if (!used_width_) {
    used_width_ = used_width();
  }
  return {layout_.table.names.begin(),
          layout_.table.names.begin() + static_cast<ptrdiff_t>(*used_width_)};
}

// The start of a large file, if that has more rows than the limit and no fault.
std::optional<Survey> Source::sound_head(uint64_t row_limit) const {
  constexpr size_t smallest_head = size_t{64} << 10U;
  constexpr size_t growth = 4;
  const assay_batch_sink nowhere{sizeof nowhere, 1, nullptr,
                                 [](void*, const assay_batch*) { return ASSAY_OK; }};
  for (size_t size = smallest_head; size < (layout_.data_end - layout_.data_begin) / 2;
       size *= growth) {
    Survey head = survey_head(call_, layout_, size);
    if (head.bad_byte || !head.faults.kept().empty()) {
      break;
    }
    if (head.records > row_limit &&
        scan_cells(call_, layout_, head, {}, nowhere, row_limit).is_cut_short) {
      return head;
    }
  }
  return std::nullopt;
}

// Ragged rows are warnings, unless leaving them out would leave less than half of the table.
bool Source::report_damage() {
  const Survey& found = surveyed();
  if (found.bad_byte) {
    report_bad_byte(call_, *found.bad_byte);
    return true;
  }
  std::array<bool, RowError::kind_count> reported{};
  bool damaged = false;
  for (const RowError& fault : found.faults.kept()) {
    if (!fault.is_error() || std::exchange(reported[static_cast<size_t>(fault.kind)], true)) {
      continue;
    }
    const uint64_t count = found.faults.total(fault.kind);
    const bool left_out = fault.kind == RowError::Kind::long_row || layout_.options.whole_rows;
    if (!fault.is_ragged() || (left_out && count * 2 > found.records)) {
      report_fault(call_, layout_, fault, ASSAY_SEVERITY_ERROR, count);
      damaged = true;
    } else {
      report_fault(call_, layout_, fault, ASSAY_SEVERITY_WARNING, count,
                   left_out ? "; it was left out" : "; the missing cells are NULL");
    }
  }
  return damaged;
}

void Source::scan(uint32_t /*table*/, std::span<const uint32_t> columns,
                  const assay_batch_sink& sink) {
  // These two may differ from scan to scan.
  layout_.options.whole_rows = call_.flag_setting("read.whole_rows");
  const uint64_t row_limit =
      call_.setting("read.row_limit") ? call_.count_setting("read.row_limit") : UINT64_MAX;
  if (!has_sound_header()) {
    return;
  }
  const auto head = row_limit < UINT64_MAX && sink.in_order != 0 && !survey_ ? sound_head(row_limit)
                                                                             : std::nullopt;
  if (!head && report_damage()) {
    return;
  }
  const Survey& found = head ? *head : surveyed();
  report_reading(call_, layout_);
  report_rows_in_cells(call_, layout_, found.faults);
  OddRows odd = scan_cells(call_, layout_, found, columns, sink, row_limit);
  odd.notes.add(layout_.table.notes);
  odd.notes.report(site_of(call_), grid::Notes::Rigour::lenient);
  if (odd.blank > 0) {
    call_.fact("empty_rows", odd.blank);
  }
}

} // namespace assay::csv
