#include "csv/reader.hpp"

#include "csv/survey.hpp"

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t stretch_size = size_t{1} << 20U;

// Cells under a wrong key would escape masking, so a doubt about the header is an error here.
bool has_sound_header(const sdk::Call& call, const Layout& layout) {
  return check_head(call, layout) && check_header_is_certain(call, layout, ASSAY_SEVERITY_ERROR);
}

class RowReader {
public:
  RowReader(const sdk::Call& call, const Layout& layout, sdk::EventWriter& events)
      : call_(call), layout_(layout), events_(events),
        tokenizer_(call.bytes().substr(0, layout.data_end), layout.dialect) {}

  // Reads up to the first damage. The range may take in the notes below the data.
  void read(assay_range range) {
    for (size_t begin = range.begin; begin < range.end;) {
      const std::optional<size_t> end = read_stretch(begin, range.end);
      // The events' keys live only as long as the layout.
      events_.flush();
      if (!end) {
        return;
      }
      call_.progress(begin, *end);
      begin = *end;
    }
  }

private:
  std::optional<size_t> read_stretch(size_t begin, size_t limit) {
    const std::string_view bytes = call_.bytes();
    const size_t end = next_line(bytes.substr(0, limit), begin + stretch_size);
    size_t bad = first_bad_byte(begin, end);
    size_t offset = begin;
    for (; offset < std::min(end, layout_.data_end); offset = record_.next) {
      tokenizer_.read(offset, record_);
      if (bad == npos && record_.next > end) {
        bad = first_bad_byte(end, record_.next);
      }
      if (bad < record_.next) {
        break;
      }
      const auto fault = fault_in(record_, layout_.width(), layout_.dialect);
      if (fault && fault->is_error()) {
        report_fault(call_, layout_, *fault, ASSAY_SEVERITY_ERROR);
        return std::nullopt;
      }
      if (!record_.is_blank()) {
        write_row();
      }
    }
    if (bad != npos) {
      report_bad_byte(call_, bad);
      return std::nullopt;
    }
    return std::max(offset, end);
  }

  size_t first_bad_byte(size_t begin, size_t end) const {
    const size_t bad = find_bad_byte(call_.bytes().substr(begin, end - begin));
    return bad == npos ? npos : begin + bad;
  }

  void write_row() {
    events_.add({ASSAY_EVENT_OBJECT_BEGIN, 0, {}, {}, record_.begin, record_.begin, record_.begin});
    for (size_t column = 0; column < layout_.width(); ++column) {
      const Cell& cell = record_.cells[column];
      const std::string_view text = tokenizer_.text(cell, scratch_);
      events_.add({ASSAY_EVENT_STRING, 0, sdk::text(layout_.names[column]),
                   text.data() == scratch_.data() ? events_.keep(text) : sdk::text(text),
                   cell.begin, cell.end, cell.begin});
    }
    events_.add({ASSAY_EVENT_OBJECT_END, 0, {}, {}, record_.end, record_.end, record_.end});
  }

  const sdk::Call& call_;
  const Layout& layout_;
  sdk::EventWriter& events_;
  Tokenizer tokenizer_;
  Record record_;
  std::string scratch_;
};

} // namespace

void read(const sdk::Call& call, sdk::EventWriter& events) {
  const Layout layout(call.bytes(), Options(call));
  if (has_sound_header(call, layout)) {
    RowReader(call, layout, events).read({layout.data_begin, call.bytes().size()});
  }
}

std::vector<assay_range> split(const sdk::Call& call, uint64_t target_bytes) {
  const Layout layout(call.bytes(), Options(call));
  if (!has_sound_header(call, layout)) {
    return {};
  }
  Survey found = survey(call, layout, target_bytes);
  return found.bad_byte ? std::vector<assay_range>() : std::move(found.pieces);
}

void read_range(const sdk::Call& call, assay_range range, sdk::EventWriter& events) {
  const Layout layout(call.bytes(), Options(call));
  RowReader(call, layout, events).read(range);
}

} // namespace assay::csv
