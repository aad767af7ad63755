#include "csv/survey.hpp"

#include <algorithm>
#include <functional>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t pieces_per_round = 256;

// The records that start in one share of the bytes.
struct Piece {
  size_t begin = 0;
  size_t end = 0;
  uint64_t records = 0;
  RowErrors faults{};
  uint64_t comments = 0;
  size_t first_comment = npos;
  size_t bad_byte = npos;
};

class Surveyor {
public:
  Surveyor(const sdk::Call& call, const Layout& layout)
      : bytes_(call.bytes().substr(0, layout.data_end)), layout_(layout),
        tokenizer_(bytes_, layout.dialect), scan_plain_(plain_scanner(call, layout)) {}

  // A line end may lie inside quotes, so this is only a guess: the first line in [from, to) at
  // which sound rows start.
  size_t guess_record_start(size_t from, size_t to) const {
    constexpr size_t most_tries = 16;
    constexpr size_t rows_to_fit = 2;
    const std::string_view window = bytes_.substr(0, std::min(to, from + plain_stretch_size));
    const Tokenizer tokenizer(window, layout_.dialect);
    const size_t first = next_line(bytes_.substr(0, to), from - 1);
    Record record;
    size_t start = first;
    for (size_t tries = 0; tries < most_tries && start < window.size(); ++tries) {
      size_t fitting = 0;
      for (record.next = start; fitting < rows_to_fit && record.next < window.size(); ++fitting) {
        tokenizer.read(record.next, record);
        if (fault_in(record, layout_.fields, layout_.dialect)) {
          break;
        }
      }
      if (fitting == rows_to_fit) {
        return start;
      }
      start = next_line(window, start);
    }
    return first;
  }

  // Reads the records that start in [begin, limit).
  Piece read(size_t begin, size_t limit) const {
    Piece piece{.begin = begin, .end = begin};
    Record record;
    size_t checked = begin;
    while (piece.end < limit && piece.bad_byte == npos) {
      const PlainRun run = scan_plain_({bytes_, layout_.dialect, layout_.fields, piece.end,
                                        std::min(limit, piece.end + plain_stretch_size), nullptr,
                                        layout_.quotes_may_hold_rows});
      piece.records += run.rows;
      piece.end = run.next;
      if (run.rows == 0) {
        read_one(piece, record);
      }
      if (piece.end >= std::min(limit, checked + plain_stretch_size / 2)) {
        const size_t bad = find_bad_byte(bytes_.substr(checked, piece.end - checked));
        piece.bad_byte = bad == npos ? npos : checked + bad;
        checked = piece.end;
      }
    }
    return piece;
  }

private:
  void read_one(Piece& piece, Record& record) const {
    tokenizer_.read(piece.end, record);
    piece.end = record.next;
    ++piece.records;
    auto fault = fault_in(record, layout_.fields, layout_.dialect);
    if (layout_.quotes_may_hold_rows && !(fault && fault->is_error()) &&
        holds_rows(bytes_.substr(record.begin, record.end - record.begin), layout_.fields,
                   layout_.dialect.delimiter)) {
      fault = {RowError::Kind::rows_in_cell, record.begin, record.width};
    }
    if (fault && layout_.is_comment(bytes_, record)) {
      ++piece.comments;
      piece.first_comment = std::min(piece.first_comment, record.begin);
    } else if (fault) {
      fault->record = piece.records;
      piece.faults.add(*fault);
    }
  }

  std::string_view bytes_;
  const Layout& layout_;
  Tokenizer tokenizer_;
  PlainScanner scan_plain_;
};

Survey survey_as_it_is(const sdk::Call& call, const Layout& layout, size_t piece_size, size_t end) {
  const Surveyor surveyor(call, layout);
  const size_t size = std::clamp<size_t>(piece_size, 1, call.bytes().size() + 1);
  Survey found;
  for (size_t verified = layout.data_begin; verified < end;) {
    const size_t base = verified;
    const auto share = [&](size_t index) { return std::min(base + index * size, end); };
    std::vector<Piece> pieces(std::min(pieces_per_round, (end - base + size - 1) / size));
    const auto read_share = [&](size_t index, uint32_t /*lane*/) {
      const size_t limit = share(index + 1);
      pieces[index] = surveyor.read(
          index == 0 ? base : surveyor.guess_record_start(share(index), limit), limit);
      call.progress(share(index), limit);
    };
    if (pieces.size() == 1) {
      read_share(0, 0);
    } else {
      call.parallel(pieces.size(), read_share);
    }

    // A piece counts only if it starts where the one before it ended.
    for (size_t index = 0; index < pieces.size(); ++index) {
      Piece& piece = pieces[index];
      if (piece.begin != verified) {
        piece = surveyor.read(verified, share(index + 1));
        call.progress(piece.begin, piece.end);
      }
      found.faults.append(piece.faults, found.records);
      found.comments.add(grid::Note::comment, {piece.first_comment}, piece.comments);
      if (piece.bad_byte != npos) {
        found.bad_byte = piece.bad_byte;
        return found;
      }
      if (piece.end > piece.begin) {
        found.pieces.push_back({piece.begin, piece.end});
      }
      found.records += piece.records;
      verified = piece.end;
    }
  }
  const size_t bad = find_bad_byte(call.bytes().substr(layout.data_end));
  if (bad != npos) {
    found.bad_byte = layout.data_end + bad;
  }
  return found;
}

// Other ways to quote that the first rows had no occasion to show, and that read the header alike.
std::vector<Dialect> other_quotings(std::string_view bytes, const Layout& layout,
                                    const RowErrors& faults) {
  const bool has_text_after = faults.total(RowError::Kind::text_after_quote) > 0;
  const bool has_unclosed = faults.total(RowError::Kind::unclosed_quote) > 0;
  if (layout.unusual_quoting) {
    return {};
  }
  std::vector<Dialect> others;
  if ((has_text_after || has_unclosed) && bytes.substr(0, layout.data_begin).find('\\') == npos) {
    others.push_back(
        {layout.dialect.delimiter, layout.dialect.quote, true, layout.dialect.comment});
  }
  // A file that is cut off inside a quoted cell must not pass as one with no quoting.
  if (layout.quotes_may_be_text &&
      (has_text_after || (has_unclosed ? is_line_end(bytes.back())
                                       : faults.total(RowError::Kind::rows_in_cell) > 0))) {
    others.push_back({layout.dialect.delimiter, no_quote, false, layout.dialect.comment});
  }
  return others;
}

} // namespace

const RowError* RowErrors::first_error() const {
  const auto fault = std::find_if(kept_.begin(), kept_.end(), std::mem_fn(&RowError::is_error));
  return fault == kept_.end() ? nullptr : &*fault;
}

void RowErrors::add(const RowError& fault) {
  if (totals_[static_cast<size_t>(fault.kind)]++ < most_kept) {
    kept_.push_back(fault);
  }
}

void RowErrors::append(const RowErrors& later, uint64_t records_before) {
  auto totals = totals_;
  for (RowError fault : later.kept_) {
    fault.record += records_before;
    add(fault);
  }
  for (size_t kind = 0; kind < totals.size(); ++kind) {
    totals_[kind] = totals[kind] + later.totals_[kind];
  }
}

void report_rows_in_cells(const sdk::Call& call, const Layout& layout, const RowErrors& faults) {
  const auto first =
      std::ranges::find(faults.kept(), RowError::Kind::rows_in_cell, &RowError::kind);
  if (first != faults.kept().end()) {
    report_fault(call, layout, *first, ASSAY_SEVERITY_WARNING, faults.total(first->kind));
  }
}

// The vector scan would take a comment's quotes and separators for a row's.
PlainScanner plain_scanner(const sdk::Call& call, const Layout& layout) {
  return choose_plain_scanner(layout.dialect.comment.empty() ? call.count_setting("max_vector_bits")
                                                             : 0);
}

size_t piece_bytes(const sdk::Call& call) {
  return std::max<size_t>(call.count_setting("piece_bytes"), 1);
}

Survey survey_head(const sdk::Call& call, const Layout& layout, size_t size) {
  return survey_as_it_is(call, layout, piece_bytes(call), layout.data_begin + size);
}

Survey survey(const sdk::Call& call, Layout& layout, size_t piece_size) {
  Survey found = survey_as_it_is(call, layout, piece_size, layout.data_end);
  for (const Dialect& dialect : other_quotings(call.bytes(), layout, found.faults)) {
    Layout other = layout;
    other.dialect = dialect;
    other.unusual_quoting = true;
    Survey again = survey_as_it_is(call, other, piece_size, other.data_end);
    if (again.is_clean()) {
      layout = std::move(other);
      return again;
    }
  }
  return found;
}

} // namespace assay::csv
