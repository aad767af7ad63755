// A source and a validator for the fixed-width reports that database shells print:
//
//   id   city       total
//   ---- ---------- ------
//   1    São Paulo   12.50
//
// Each run of dashes marks a column, counted in characters. The last runs to the end of the line.
#include <assay/source.hpp>
#include <assay/validator.hpp>

#include <bit>

ASSAY_MANIFEST(R"(
name = "fixed_width"
description = "Fixed-width text with a line of dashes under its header"
codes = ["fixed_width.encoding", "fixed_width.overflow", "fixed_width.ruler"]

[formats.fixed_width]
extensions = [".fwf"]
text = true
untyped = true
offers = ["validator", "source"]
proves = "A line of dashes marks the columns, and no text lies between two of them."
advice = "Export the report again with wider columns."
)");

namespace {

namespace sdk = assay::sdk;
using Cells = std::vector<std::string_view>;

constexpr size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first == npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

// The bytes of the first character, or 0 if they do not have the form of UTF-8.
size_t character_size(std::string_view text) {
  const auto leading_ones = [&](size_t index) -> size_t {
    return index < text.size() ? std::countl_one(static_cast<unsigned char>(text[index])) : 0;
  };
  const size_t size = leading_ones(0);
  for (size_t index = 1; index < size; ++index) {
    if (leading_ones(index) != 1) {
      return 0;
    }
  }
  return size == 0 ? 1 : (size == 1 || size > 4 ? 0 : size);
}

class Report {
public:
  explicit Report(const sdk::Call& call) : call_(call), rest_(call.bytes()) {
    rest_.remove_prefix(rest_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const std::string_view header = take_line(rest_);
    const std::string_view ruler = take_line(rest_);
    if (ruler.find('-') == npos || ruler.find_first_not_of("- ") != npos) {
      call_.error({.code = "fixed_width.ruler",
                   .message = "the header is not followed by a line of dashes and spaces",
                   .help = "put a run of dashes under each column's name",
                   .offset = offset_of(ruler)});
      return;
    }
    ruler_ = ruler.substr(0, ruler.rfind('-') + 1);
    cut(header, names_);
  }

  std::vector<std::string> tables() const { return {""}; }
  std::vector<std::string> columns(uint32_t /*table*/) const {
    return {names_.begin(), names_.end()};
  }

  void scan(uint32_t /*table*/, std::span<const uint32_t> wanted, const assay_batch_sink& sink) {
    sdk::BatchWriter rows(sink, wanted.size(), 0, ASSAY_PLACES_ARE_OFFSETS);
    for_each_row([&](uint64_t offset, const Cells& cells) {
      for (size_t slot = 0; slot < wanted.size(); ++slot) {
        // Untyped: the host works out from the whole column whether it holds numbers or dates.
        if (const std::string_view cell = cells.at(wanted[slot]); !cell.empty()) {
          rows.set(slot, ASSAY_CELL_UNTYPED, cell);
        }
      }
      rows.end_row(offset);
    });
    rows.flush();
  }

  template <typename Visit> void for_each_row(Visit&& visit) const {
    constexpr uint64_t progress_step = 1U << 20U;
    Cells cells;
    uint64_t done = 0;
    for (std::string_view rest = ruler_.empty() ? "" : rest_; !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (!trimmed(line).empty() && cut(line, cells)) {
        visit(offset_of(line), cells);
      }
      if (offset_of(line) - done >= progress_step) {
        call_.progress(done, offset_of(line));
        done = offset_of(line);
      }
    }
  }

private:
  static std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : (rest.empty() ? 0 : 1));
    return line;
  }

  uint64_t offset_of(std::string_view part) const { return part.data() - call_.bytes().data(); }

  // An error finding makes the host refuse the table, so no query sees a value cut in two.
  bool cut(std::string_view line, Cells& cells) const {
    cells.clear();
    const char* cell = line.data();
    for (size_t place = 0; place < ruler_.size() || !line.empty(); ++place) {
      const bool in_gap = place < ruler_.size() && ruler_[place] == ' ';
      if (in_gap && place > 0 && ruler_[place - 1] == '-') {
        cells.push_back(trimmed({cell, line.data()}));
        cell = line.data();
      }
      if (line.empty()) {
        continue;
      }
      const size_t size = character_size(line);
      if (size == 0) {
        call_.error({.code = "fixed_width.encoding",
                     .message = "the bytes here are not UTF-8",
                     .help = "name the file's encoding with --encoding",
                     .offset = offset_of(line)});
        return false;
      }
      if (in_gap && line.front() != ' ') {
        call_.error({.code = "fixed_width.overflow",
                     .message = "there is text between two columns",
                     .help = "widen the column, or realign this line",
                     .offset = offset_of(line)});
        return false;
      }
      line.remove_prefix(size);
    }
    cells.push_back(trimmed({cell, line.data()}));
    return true;
  }

  sdk::Call call_;
  std::string_view rest_;  // the rows
  std::string_view ruler_; // empty if there is none
  Cells names_;
};

void validate(const sdk::Call& call) {
  uint64_t rows = 0;
  Report(call).for_each_row([&](uint64_t /*offset*/, const Cells& /*cells*/) { ++rows; });
  call.fact("rows", rows);
}

} // namespace

ASSAY_OFFERS(sdk::validator<validate>("fixed_width"), sdk::source<Report>("fixed_width"))
