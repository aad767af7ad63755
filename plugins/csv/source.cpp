#include "csv/source.hpp"

#include "common/utf8.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

namespace assay::csv {
namespace {

constexpr size_t stretch_size = size_t{32} << 10U;

// A row whose cell ends the vector scan has found.
struct PlainRow {
  Cell cell(size_t column) const {
    size_t from = column == 0 ? begin : base + ends[column - 1] + 1;
    size_t to = base + ends[column];
    if (bytes[from] == dialect.quote) {
      return {from, to, true};
    }
    while (from < to && dialect.is_padding(bytes[from])) {
      ++from;
    }
    while (from < to && dialect.is_padding(bytes[to - 1])) {
      --to;
    }
    return {from, to, false};
  }

  const char* bytes;
  Dialect dialect;
  size_t base;
  const uint32_t* ends;
  size_t begin;
  size_t width;
};

struct TokenizedRow {
  Cell cell(size_t column) const { return cells[column]; }

  const Cell* cells;
  size_t begin;
  size_t width;
};

struct Repeats {
  uint64_t count = 0;
  size_t first = SIZE_MAX;
};

// Turns the records of one piece into rows of the columns asked for.
class PieceScanner {
public:
  PieceScanner(const sdk::Call& call, const Layout& layout, std::span<const uint32_t> columns,
               const assay_batch_sink& sink, uint64_t part)
      : bytes_(call.bytes().substr(0, layout.data_end)), layout_(layout), columns_(columns),
        tokenizer_(bytes_, layout.dialect), scan_plain_(plain_scanner(call)),
        batch_(sink, columns.size(), part, ASSAY_PLACES_ARE_OFFSETS),
        header_can_repeat_(layout.header_line > 0 && !layout.header_looks_like_data &&
                           std::count(layout.names.begin(), layout.names.end(), "") + 1 <
                               std::ssize(layout.names)) {}

  Repeats scan(assay_range piece) {
    const auto ends = std::make_unique_for_overwrite<uint32_t[]>(stretch_size + separator_slack);
    const size_t width = layout_.width();
    Record record;
    for (size_t offset = piece.begin; offset < piece.end;) {
      const size_t limit = std::min(piece.end, offset + stretch_size);
      const PlainRun run = scan_plain_({bytes_, layout_.dialect, width, offset, limit, ends.get()});
      PlainRow row{bytes_.data(), layout_.dialect, offset, ends.get(), offset, width};
      for (size_t index = 0; index < run.rows; ++index, row.ends += width) {
        add(row);
        const size_t end = offset + row.ends[width - 1];
        row.begin = end + (bytes_[end] == '\r' && row.bytes[end + 1] == '\n' ? 2 : 1);
      }
      offset = run.next;
      if (offset < limit) {
        tokenizer_.read(offset, record);
        // In a row with too many fields, no cell is known to be in its column.
        if (record.width <= width && !record.is_blank()) {
          add(TokenizedRow{record.cells.data(), record.begin, record.width});
        }
        offset = record.next;
      }
    }
    batch_.flush();
    return repeats_;
  }

private:
  template <typename Row> bool is_blank(const Row& row) const {
    for (size_t column = 0; column < row.width; ++column) {
      if (!row.cell(column).is_empty_in_row_of(row.width)) {
        return false;
      }
    }
    return true;
  }

  template <typename Row> bool repeats_header(const Row& row) {
    // The last name first: files that were joined may have a byte order mark before the first.
    for (size_t column = layout_.width(); column-- > 0;) {
      const std::string& name = layout_.names[column];
      const Cell cell = column < row.width ? row.cell(column) : Cell{0, 0, false};
      if (column > 0 && !cell.quoted && cell.end - cell.begin != name.size()) {
        return false;
      }
      std::string_view text = trimmed(tokenizer_.text(cell, scratch_));
      if (column == 0 && common::bom_size(text) > 0) {
        text.remove_prefix(common::bom_size(text));
        text = text.size() == name.size() + 2 && text.starts_with('"') ? text.substr(1, name.size())
                                                                       : text;
      }
      if (text != name) {
        return false;
      }
    }
    return true;
  }

  template <typename Row> void add(const Row& row) {
    if (is_blank(row)) {
      return;
    }
    if (header_can_repeat_ && repeats_header(row)) {
      repeats_ = {repeats_.count + 1, std::min(repeats_.first, row.begin)};
      return;
    }
    for (size_t slot = 0; slot < columns_.size() && columns_[slot] < row.width; ++slot) {
      const Cell cell = row.cell(columns_[slot]);
      std::string_view text(bytes_.data() + cell.begin, cell.end - cell.begin);
      if (cell.quoted) {
        text = tokenizer_.text(cell, scratch_);
        text = text.data() == scratch_.data() ? batch_.keep(text) : text;
      }
      batch_.set(slot, text.empty() ? ASSAY_CELL_NULL : ASSAY_CELL_UNTYPED, text);
    }
    batch_.end_row(row.begin);
  }

  std::string_view bytes_;
  const Layout& layout_;
  std::span<const uint32_t> columns_;
  Tokenizer tokenizer_;
  PlainScanner scan_plain_;
  sdk::BatchWriter batch_;
  bool header_can_repeat_;
  Repeats repeats_;
  std::string scratch_;
};

Repeats scan_pieces(const sdk::Call& call, const Layout& layout, const Survey& survey,
                    std::span<const uint32_t> columns, const assay_batch_sink& sink) {
  Repeats all;
  std::mutex mutex;
  const auto scan_piece = [&](uint64_t index, uint32_t /*lane*/) {
    const assay_range piece = survey.pieces[index];
    const Repeats repeats = PieceScanner(call, layout, columns, sink, index).scan(piece);
    call.progress(piece.begin, piece.end);
    const std::lock_guard lock(mutex);
    all = {all.count + repeats.count, std::min(all.first, repeats.first)};
  };
  if (sink.in_order == 0) {
    call.parallel(survey.pieces.size(), scan_piece);
  } else {
    for (size_t index = 0; index < survey.pieces.size(); ++index) {
      scan_piece(index, 0);
    }
  }
  return all;
}

} // namespace

Source::Source(const sdk::Call& call) : call_(call), layout_(call.bytes(), Options(call)) {}

bool Source::has_sound_header() {
  if (!sound_header_) {
    sound_header_ = check_head(call_, layout_) &&
                    check_header_is_certain(call_, layout_, ASSAY_SEVERITY_UNCHECKED);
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
  for (size_t column = layout_.width(); column > 1 && layout_.names[column - 1].empty(); --column) {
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
  scan_pieces(call_, layout_, surveyed(), unnamed, {sizeof(assay_batch_sink), 0, &used, note_use});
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
  return {layout_.names.begin(), layout_.names.begin() + static_cast<ptrdiff_t>(*used_width_)};
}

// Ragged rows are warnings, unless leaving them out would leave less than half of the table.
bool Source::report_damage() {
  const Survey& found = surveyed();
  if (found.bad_byte) {
    report_bad_byte(call_, *found.bad_byte);
    return true;
  }
  std::array<bool, Fault::kind_count> reported{};
  bool damaged = false;
  for (const Fault& fault : found.faults.kept()) {
    if (!fault.is_error() || std::exchange(reported[static_cast<size_t>(fault.kind)], true)) {
      continue;
    }
    const uint64_t count = found.faults.total(fault.kind);
    const bool is_long = fault.kind == Fault::Kind::long_row;
    if (!fault.is_ragged() || (is_long && count * 2 > found.records)) {
      report_fault(call_, layout_, fault, ASSAY_SEVERITY_ERROR, count);
      damaged = true;
    } else {
      report_fault(call_, layout_, fault, ASSAY_SEVERITY_WARNING, count,
                   is_long ? "; it was left out" : "; the missing cells are NULL");
    }
  }
  return damaged;
}

void Source::scan(uint32_t /*table*/, std::span<const uint32_t> columns,
                  const assay_batch_sink& sink) {
  if (!has_sound_header() || report_damage()) {
    return;
  }
  report_reading(call_, layout_);
  if (layout_.header_looks_like_data) {
    call_.warning({.code = "csv.header-is-data",
                   .message = "the first row was taken as the header, although it looks like data",
                   .help = "set the header_row option to 0 if the file has no header, or to the "
                           "header's line",
                   .offset = layout_.header_begin});
  }
  const Repeats repeats = scan_pieces(call_, layout_, surveyed(), columns, sink);
  if (repeats.count > 0) {
    call_.warning({.code = "csv.repeated-header",
                   .message = "a row that repeats the header was left out",
                   .help = "this happens when files are joined; remove the repeats",
                   .offset = repeats.first,
                   .count = repeats.count});
  }
}

} // namespace assay::csv
