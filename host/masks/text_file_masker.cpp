#include "masks/text_file_masker.hpp"

#include "base/text.hpp"
#include "masks/names.hpp"

#include <assay/values/ascii.hpp>

#include <algorithm>

namespace assay {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t most_title_lines = 5;
constexpr size_t longest_header = 16384;

std::string_view unquoted(std::string_view cell) {
  cell = trim(cell);
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"'
             ? cell.substr(1, cell.size() - 2)
             : cell;
}

// Where the delimiter or line end stands that ends the cell.
size_t end_of_cell(std::string_view text, size_t begin, char delimiter) {
  size_t at = begin;
  while (at < text.size() && text[at] == '"' && text.find('"', at + 1) != npos) {
    at = text.find('"', at + 1) + 1;
  }
  while (at < text.size() && text[at] != delimiter && text[at] != '\r' && text[at] != '\n') {
    ++at;
  }
  return at;
}

} // namespace

TextFileMasker::TextFileMasker(const Mask& mask, std::string_view bytes)
    : mask_(mask), bytes_(bytes), lines_(mask, bytes), pseudonymizer_(mask) {
  const std::string_view start = bytes.substr(0, longest_header);
  for (size_t begin = 0, count = 0; begin < start.size() && count <= most_title_lines; ++count) {
    const std::string_view line = start.substr(begin, start.find_first_of("\r\n", begin) - begin);
    if (std::ranges::any_of(std::string_view("\t,;|"),
                            [&](char delimiter) { return take_as_header(line, delimiter); })) {
      cell_ = {begin + line.size(), begin + line.size()};
      return;
    }
    begin = start.find_first_not_of("\r\n", begin + line.size());
  }
}

bool TextFileMasker::take_as_header(std::string_view line, char delimiter) {
  std::vector<std::string> labels;
  bool names_masked = false;
  for (size_t begin = 0; begin <= line.size();) {
    const size_t end = end_of_cell(line, begin, delimiter);
    const std::string label(unquoted(line.substr(begin, end - begin)));
    const bool is_masked = !label.empty() && label.size() <= longest_label && mask_.hides(label);
    // A line of a log or of settings has figures and signs beside such a word.
    if (is_masked && (values::is_digit(label[0]) || label.find_first_of("=[{") != npos ||
                      label.find(": ") != npos)) {
      return false;
    }
    names_masked = names_masked || is_masked;
    labels.push_back(is_masked ? label : "");
    begin = end + 1;
  }
  if (labels.size() < 2 || !names_masked) {
    return false;
  }
  labels_ = std::move(labels);
  delimiter_ = delimiter;
  return true;
}

void TextFileMasker::move_to_next_cell() {
  column_ = cell_.end < bytes_.size() && bytes_[cell_.end] == delimiter_ ? column_ + 1 : 0;
  cell_ = {cell_.end + 1, end_of_cell(bytes_, cell_.end + 1, delimiter_)};
}

const MaskedString* TextFileMasker::hide(std::string_view line) {
  if (labels_.empty()) {
    return lines_.hide(line);
  }
  const auto line_begin = static_cast<size_t>(line.data() - bytes_.data());
  const size_t line_end = line_begin + line.size();
  result_.text.clear();
  result_.parts.clear();
  size_t done = line_begin;
  for (; cell_.begin <= line_end; move_to_next_cell()) {
    const size_t begin = std::max<size_t>(cell_.begin, line_begin);
    const size_t end = std::min<size_t>(cell_.end, line_end);
    // A line with no delimiter is no row.
    if (begin < end && column_ < labels_.size() && !labels_[column_].empty() &&
        (column_ > 0 || cell_.end != line_end)) {
      const std::string_view value = unquoted(bytes_.substr(begin, end - begin));
      if (const auto hiding = judge_labelled(mask_, labels_[column_], value)) {
        const auto value_begin = static_cast<size_t>(value.data() - bytes_.data());
        append_with_spans_hidden(done, value_begin, line_begin);
        done = value_begin + value.size();
        result_.parts.push_back({value_begin - line_begin, done - line_begin});
        pseudonymizer_.append(hiding->kind, value, result_.text);
      }
    }
    if (cell_.end > line_end) {
      break; // it goes on in the next line
    }
  }
  append_with_spans_hidden(done, line_end, line_begin);
  return result_.parts.empty() ? nullptr : &result_;
}

void TextFileMasker::append_with_spans_hidden(size_t begin, size_t end, size_t line_begin) {
  const std::string_view text = bytes_.substr(begin, end - begin);
  const MaskedString* hidden = lines_.hide(text);
  if (hidden == nullptr) {
    result_.text += text;
    return;
  }
  result_.text += hidden->text;
  for (const assay_range& part : hidden->parts) {
    result_.parts.push_back({begin - line_begin + part.begin, begin - line_begin + part.end});
  }
}

} // namespace assay
