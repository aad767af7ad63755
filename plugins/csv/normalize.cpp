#include "csv/normalize.hpp"

#include "common/utf8.hpp"
#include "csv/validator.hpp"

#include <functional>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t stretch_size = size_t{1} << 20U;

// From the most to the least that is changed.
enum class Quoting {
  minimal,
  protective, // also keeps quotes around what could pass for another dialect
  untouched,
};

using Replace =
    std::function<void(size_t begin, size_t end, std::string_view text, std::string_view reason)>;

class Normalizer {
public:
  Normalizer(const sdk::Call& call, const Layout& layout, Quoting quoting, Replace replace)
      : call_(call), bytes_(call.bytes()), layout_(layout), quoting_(quoting),
        replace_(std::move(replace)), tokenizer_(bytes_, layout.dialect) {}

  // Edits whole records from the start of the file until past `limit`, and returns their end.
  size_t edit(size_t limit) {
    size_t offset = common::bom_size(bytes_);
    if (offset > 0) {
      replace_(0, offset, "", "drop the byte order mark");
    }
    for (size_t released = 0; offset < limit; offset = record_.next) {
      if (offset >= layout_.header_begin && offset < layout_.data_end) {
        edit_record(offset);
      } else {
        take_line(offset);
      }
      if (bytes_.substr(record_.end, record_.next - record_.end) != "\n") {
        replace_(record_.end, record_.next, "\n", "end the line with LF");
      }
      if (offset - released > stretch_size) {
        call_.progress(released, offset);
        released = offset;
      }
    }
    return offset;
  }

private:
  // Titles and notes are free text: only their line ends change.
  void take_line(size_t offset) {
    record_.next = next_line(bytes_, offset);
    record_.end = std::min(bytes_.find_first_of("\r\n", offset), record_.next);
  }

  void edit_record(size_t offset) {
    tokenizer_.read(offset, record_);
    if (quoting_ == Quoting::untouched || layout_.is_comment(bytes_, record_)) {
      return;
    }
    for (const Cell& cell : record_.cells) {
      const std::string_view text = tokenizer_.text(cell, scratch_);
      if (cell.quoted && !needs_quotes(text)) {
        replace_(cell.begin, cell.end, text, "drop quotes that are not needed");
      } else if (!cell.quoted && record_.stray_quote && layout_.dialect.delimiter != '\t' &&
                 text.find('"') != npos) {
        replace_(cell.begin, cell.end, in_quotes(text), "quote a cell that holds a quote");
      }
    }
  }

  bool needs_quotes(std::string_view text) const {
    if (text.empty()) {
      return record_.width == 1;
    }
    if (const std::string_view mark = layout_.dialect.comment;
        !mark.empty() && text.starts_with(mark)) {
      return true;
    }
    const std::array marks{layout_.dialect.delimiter, '"', '\r', '\n'};
    return text.find_first_of({marks.data(), marks.size()}) != npos || trimmed(text) != text ||
           common::bom_size(text) > 0 ||
           (quoting_ == Quoting::protective && text.find_first_of(",;|\t'") != npos);
  }

  static std::string in_quotes(std::string_view text) {
    std::string quoted = "\"";
    for (const char byte : text) {
      quoted.append(byte == '"' ? 2 : 1, byte);
    }
    return quoted + '"';
  }

  const sdk::Call& call_;
  std::string_view bytes_;
  const Layout& layout_;
  Quoting quoting_;
  Replace replace_;
  Tokenizer tokenizer_;
  Record record_;
  std::string scratch_;
};

// Tries the edits on the rows that detection looks at.
bool is_detected_alike(const sdk::Call& call, const Layout& layout, const Options& options,
                       Quoting quoting) {
  const std::string_view bytes = call.bytes();
  std::string head;
  size_t copied = 0;
  const auto apply = [&](size_t begin, size_t end, std::string_view text, std::string_view) {
    head.append(bytes.substr(copied, begin - copied)).append(text);
    copied = end;
  };
  const size_t end =
      Normalizer(call, layout, quoting, apply).edit(std::min(bytes.size(), layout.sample_end * 2));
  head.append(bytes.substr(copied, end - copied));
  const Layout after(head, options, Layout::Use::check);
  return after.dialect == layout.dialect && after.table.names == layout.table.names &&
         after.table.header_row == layout.table.header_row &&
         after.table.has_doubtful_header() == layout.table.has_doubtful_header() &&
         after.rival_delimiter == layout.rival_delimiter;
}

Quoting safe_quoting(const sdk::Call& call, const Layout& layout, const Options& options) {
  if (layout.dialect.quote == '"' && !layout.dialect.backslash_escapes && layout.width() > 0) {
    for (const Quoting quoting : {Quoting::minimal, Quoting::protective}) {
      if (is_detected_alike(call, layout, options, quoting)) {
        return quoting;
      }
    }
  }
  return Quoting::untouched;
}

} // namespace

void normalize(const sdk::Call& call, sdk::EditWriter& edits) {
  const Options options(call);
  Layout layout(call.bytes(), options, Layout::Use::check);
  if (!validate_table(call, layout)) {
    return;
  }
  const auto propose = [&](size_t begin, size_t end, std::string_view text,
                           std::string_view reason) {
    edits.replace(ASSAY_EDIT_SYNTAX, begin, end, text, reason);
  };
  Normalizer(call, layout, safe_quoting(call, layout, options), propose).edit(call.bytes().size());
}

} // namespace assay::csv
