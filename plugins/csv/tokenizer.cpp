#include "csv/tokenizer.hpp"

#include <algorithm>

namespace assay::csv {
namespace {

constexpr size_t npos = std::string_view::npos;

} // namespace

size_t next_line(std::string_view bytes, size_t offset) {
  while (offset < bytes.size() && !is_line_end(bytes[offset])) {
    ++offset;
  }
  if (offset >= bytes.size()) {
    return bytes.size();
  }
  return offset + (bytes.substr(offset, 2) == "\r\n" ? 2 : 1);
}

uint64_t count_lines(std::string_view text) {
  uint64_t lines = 0;
  for (size_t offset = 0; offset < text.size(); offset = next_line(text, offset)) {
    ++lines;
  }
  return lines;
}

std::optional<size_t> previous_line(std::string_view bytes, size_t floor, size_t end) {
  constexpr size_t longest_line = size_t{1} << 17U;
  if (end <= floor) {
    return std::nullopt;
  }
  size_t offset = end;
  if (is_line_end(bytes[end - 1])) {
    offset -= bytes.substr(0, end).ends_with("\r\n") && end - floor > 1 ? 2 : 1;
  }
  while (offset > floor && !is_line_end(bytes[offset - 1])) {
    if (end - --offset > longest_line) {
      return std::nullopt;
    }
  }
  return offset;
}

bool holds_rows(std::string_view record, size_t width, char delimiter) {
  size_t separators = 0;
  for (size_t begin = 0, end = 0; begin < record.size(); begin = end) {
    end = next_line(record, begin);
    if (static_cast<size_t>(std::ranges::count(record.substr(begin, end - begin), delimiter)) + 1 !=
        width) {
      return false;
    }
    separators += begin > 0 ? width - 1 : 0;
  }
  // An address of two lines may well have a comma or two in each.
  return separators >= (delimiter == '\t' ? 1 : 4);
}

bool Record::is_blank() const {
  const auto is_empty = [&](const Cell& cell) { return cell.is_empty_in_row_of(width); };
  return !fault && cells.size() == width && std::all_of(cells.begin(), cells.end(), is_empty);
}

Tokenizer::Tokenizer(std::string_view bytes, Dialect dialect) : bytes_(bytes), dialect_(dialect) {
  for (const char byte : {dialect.delimiter, dialect.quote, '\n', '\r'}) {
    special_[static_cast<unsigned char>(byte)] = true;
  }
}

size_t Tokenizer::skip_padding(size_t offset) const {
  while (offset < bytes_.size() && dialect_.is_padding(bytes_[offset])) {
    ++offset;
  }
  return offset;
}

size_t Tokenizer::closing_quote(size_t offset) const {
  if (dialect_.backslash_escapes) {
    while (offset < bytes_.size() && bytes_[offset] != dialect_.quote) {
      offset += bytes_[offset] == '\\' ? 2 : 1;
    }
    return offset < bytes_.size() ? offset : npos;
  }
  for (;; offset += 2) {
    offset = bytes_.find(dialect_.quote, offset);
    if (offset == npos || offset + 1 == bytes_.size() || bytes_[offset + 1] != dialect_.quote) {
      return offset;
    }
  }
}

size_t Tokenizer::read_quoted(Cell& cell, Record& record) const {
  const auto fail = [&](QuoteError fault, size_t offset) {
    if (!record.fault) {
      record.fault = fault;
      record.fault_offset = offset;
    }
  };
  const size_t closing = closing_quote(cell.begin + 1);
  if (closing == npos) {
    fail(QuoteError::unclosed, cell.begin);
    return cell.end = bytes_.size();
  }
  const size_t after = skip_padding(closing + 1);
  if (after == bytes_.size() || bytes_[after] == dialect_.delimiter || is_line_end(bytes_[after])) {
    cell = {cell.begin, closing + 1, true};
    return after;
  }
  // Lines later, the quote that seems to close this cell is more likely to open another.
  if (next_line(bytes_.substr(0, after), cell.begin) < after) {
    fail(QuoteError::unclosed, cell.begin);
  }
  fail(QuoteError::text_after_quote, closing);
  return read_bare(after, cell, record);
}

size_t Tokenizer::read_bare(size_t offset, Cell& cell, Record& record) const {
  for (;; ++offset) {
    while (offset < bytes_.size() && !special_[static_cast<unsigned char>(bytes_[offset])]) {
      ++offset;
    }
    if (offset == bytes_.size() || bytes_[offset] != dialect_.quote) {
      break;
    }
    record.stray_quote = record.stray_quote.value_or(offset);
  }
  cell.end = offset;
  while (cell.end > cell.begin && dialect_.is_padding(bytes_[cell.end - 1])) {
    --cell.end;
  }
  return offset;
}

void Tokenizer::read(size_t offset, Record& record) const {
  record.begin = offset;
  record.width = 0;
  record.cells.clear();
  record.fault.reset();
  record.stray_quote.reset();
  record.is_comment =
      !dialect_.comment.empty() && bytes_.substr(offset).starts_with(dialect_.comment);
  if (record.is_comment) {
    record.width = 1;
    record.cells.push_back({offset, offset, false});
    record.end = std::min(bytes_.find_first_of("\r\n", offset), bytes_.size());
    record.next = next_line(bytes_, record.end);
    return;
  }
  for (;; ++offset) {
    offset = skip_padding(offset);
    Cell cell{offset, offset, false};
    const bool opens = offset < bytes_.size() && bytes_[offset] == dialect_.quote;
    offset = opens ? read_quoted(cell, record) : read_bare(offset, cell, record);
    if (record.width++ <= max_columns) {
      record.cells.push_back(cell);
    }
    if (offset == bytes_.size() || bytes_[offset] != dialect_.delimiter) {
      break;
    }
  }
  record.end = offset;
  record.next = next_line(bytes_, offset);
}

std::string_view Tokenizer::text(const Cell& cell, std::string& scratch) const {
  const std::string_view inner = cell.between_quotes(bytes_.data());
  const char escape = dialect_.backslash_escapes ? '\\' : dialect_.quote;
  if (!cell.quoted || inner.find(escape) == npos) {
    return inner;
  }
  scratch.clear();
  for (size_t index = 0; index < inner.size(); ++index) {
    const bool escapes = inner[index] == escape && index + 1 < inner.size() &&
                         (inner[index + 1] == dialect_.quote || inner[index + 1] == escape);
    index += escapes ? 1 : 0;
    scratch += inner[index];
  }
  return scratch;
}

} // namespace assay::csv
