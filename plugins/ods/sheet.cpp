#include "ods/sheet.hpp"

#include "package/package.hpp"

#include <assay/grid/number_format.hpp>
#include <assay/values/dates.hpp>
#include <assay/values/times.hpp>
#include <assay/values/words.hpp>

#include <algorithm>

namespace assay::ods {
namespace {

using grid::Kind;

// Past the edge of a sheet, and far from overflow.
constexpr uint32_t far_away = 1U << 30U;

// Nothing if it is written, and is no number from 1 up.
std::optional<uint32_t> count_in(std::string_view digits) {
  uint64_t count = 1;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
  const bool is_count =
      digits.empty() || (error == std::errc{} && end == digits.end() && count > 0);
  return is_count ? std::optional<uint32_t>(std::min<uint64_t>(count, far_away)) : std::nullopt;
}

uint32_t advanced(uint32_t place, uint32_t count) { return std::min(place + count, far_away); }

// "of:=SUM([.B2:.B9])" gives "SUM(B2:B9)".
std::string in_excel_syntax(std::string formula) {
  formula.erase(0, formula.find('=') + 1);
  std::erase_if(formula, [](char byte) { return byte == '[' || byte == ']' || byte == '.'; });
  std::ranges::replace(formula, ';', ',');
  return formula;
}

// Before LibreOffice marked errors, only the text of a formula showed one.
bool is_error_text(std::string_view text) {
  return text == "#N/A" || text.starts_with("Err:") ||
         (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?')));
}

} // namespace

bool Repeats::allows(uint64_t copies, uint64_t bytes_each) {
  is_spent = is_spent || copies > bytes_left / bytes_each;
  bytes_left -= is_spent ? 0 : copies * bytes_each;
  return !is_spent;
}

void SheetReader::start(const xml::Tag& tag) {
  const std::string_view name = tag.name.local();
  if (skipped_depth_ > 0) {
    return;
  }
  if (cell_depth_ > 0) {
    start_within_cell(tag);
  } else if (row_depth_ > 0 && (name == "table-cell" || name == "covered-table-cell")) {
    start_cell(tag);
  } else if (row_depth_ > 0 || name == "shapes") {
    skipped_depth_ = tag.depth;
  } else if (name == "table-row") {
    const auto count = count_in(tag.value("number-rows-repeated"));
    if (!count) {
      writer_.note(grid::Note::bad_address, at_);
    }
    const std::string visibility = tag.value("visibility");
    row_depth_ = tag.depth;
    row_count_ = count.value_or(1);
    is_hidden_ = visibility == "collapse" || visibility == "filter";
  } else if (name == "table-column") {
    start_columns(tag);
  }
}

void SheetReader::start_columns(const xml::Tag& tag) {
  const size_t count = count_in(tag.value("number-columns-repeated")).value_or(1);
  column_styles_.resize(std::min<size_t>(column_styles_.size() + count, grid::max_columns),
                        styles_.shown_by(tag.value("default-cell-style-name")));
}

void SheetReader::start_cell(const xml::Tag& tag) {
  cell_depth_ = tag.depth;
  cell_ = {};
  grid::Area span{at_, at_};
  for (const auto& [qualified, raw] : tag.attributes) {
    const std::string_view name = qualified.local();
    if (name == "value-type") {
      cell_.is_error |= raw == "error";
      cell_.type = cell_.type.empty() ? raw : cell_.type;
    } else if (name == "value" || name.ends_with("-value")) {
      cell_.value = tag.value(name);
    } else if (name == "formula") {
      cell_.formula = raw;
    } else if (name == "style-name") {
      cell_.shown = styles_.shown_by(raw);
    } else if (name.starts_with("number-")) {
      const auto count = count_in(raw);
      if (!count) {
        writer_.note(grid::Note::bad_address, at_);
      } else if (name == "number-columns-repeated") {
        cell_.count = *count;
      } else if (name == "number-columns-spanned") {
        span.last.column = advanced(at_.column, *count - 1);
      } else if (name == "number-rows-spanned") {
        span.last.row = advanced(at_.row, *count - 1);
      }
    }
  }
  writer_.merge(span);
}

// Comments, drawings and pronunciation hints have text too, which is not the cell's.
void SheetReader::start_within_cell(const xml::Tag& tag) {
  const std::string_view name = tag.name.local();
  if (paragraph_depth_ == 0 && (name == "p" || name == "h")) {
    paragraph_depth_ = tag.depth;
    cell_.text.append(cell_.paragraphs++ > 0 ? 1 : 0, '\n');
  } else if (paragraph_depth_ == 0 || name == "annotation" || name == "ruby-text") {
    skipped_depth_ = tag.depth;
  } else if (name == "s") {
    const uint32_t spaces = count_in(tag.value("c")).value_or(1);
    cell_.text.append(repeats_.allows(spaces - 1, 1) ? spaces : 0, ' ');
  } else if (name == "tab" || name == "line-break") {
    cell_.text += name == "tab" ? '\t' : '\n';
  }
}

void SheetReader::text(std::string_view raw, xml::Written written) {
  if (paragraph_depth_ > 0 && skipped_depth_ == 0) {
    package::append_text(cell_.text, raw, written);
  }
}

void SheetReader::end(size_t depth) {
  if (depth == skipped_depth_) {
    skipped_depth_ = 0;
  } else if (depth == paragraph_depth_) {
    paragraph_depth_ = 0;
  } else if (depth == cell_depth_) {
    cell_depth_ = 0;
    end_cell();
  } else if (depth == row_depth_) {
    row_depth_ = 0;
    end_row();
  }
}

Shown SheetReader::shown() const {
  return cell_.shown.value_or(at_.column <= column_styles_.size() ? column_styles_[at_.column - 1]
                                                                  : Shown::as_stored);
}

std::optional<Kind> SheetReader::settle_number() {
  if (shown() == Shown::code && !cell_.text.empty() && !cell_.value.starts_with('-') &&
      cell_.value.find('.') == std::string::npos &&
      cell_.text.find_first_not_of("0123456789- ") == std::string::npos) {
    writer_.set_value(cell_.text);
    return Kind::text;
  }
  return grid::NumberFormat().settle(writer_);
}

// Times of day are stored as durations too.
std::optional<Kind> SheetReader::settle_time() {
  constexpr int64_t day = int64_t{86'400} * 1'000'000;
  const auto time = values::read_duration(cell_.value);
  if (!time) {
    return std::nullopt;
  }
  const bool is_elapsed =
      shown() == Shown::elapsed || time->microseconds < 0 || time->microseconds >= day;
  std::array<char, 32> days{};
  writer_.set_value(
      {days.data(),
       std::to_chars(days.begin(), days.end(), static_cast<double>(time->microseconds) / day).ptr});
  return is_elapsed ? Kind::duration : Kind::time;
}

// Leaves the cell's value in the writer.
Kind SheetReader::settle() {
  const std::string& type = cell_.type;
  const bool has_formula = !cell_.formula.empty();
  if (!cell_.text.empty() && (cell_.is_error || (has_formula && is_error_text(cell_.text)))) {
    writer_.set_value(cell_.text);
    return Kind::error;
  }
  if (has_formula && cell_.value.empty() && cell_.paragraphs == 0 && type != "string") {
    return Kind::unstored;
  }
  const bool is_text = type.empty() || type == "string" || type == "void";
  writer_.set_value(cell_.value.empty() ? cell_.text : cell_.value);
  if (is_text || writer_.value().empty()) {
    return Kind::text;
  }
  std::optional<Kind> kind;
  if (type == "float" || type == "percentage" || type == "currency") {
    kind = settle_number();
  } else if (type == "time") {
    kind = settle_time();
  } else if (const auto date = values::WrittenDate::read(cell_.value); type == "date" && date) {
    kind = date->day(values::DateOrder::unknown) ? std::optional(Kind::iso_moment) : std::nullopt;
  } else if (const auto truth = values::read_boolean(cell_.value); type == "boolean" && truth) {
    writer_.set_value(*truth ? "true" : "false");
    kind = Kind::boolean;
  }
  if (!kind) {
    writer_.note(grid::Note::bad_value, at_);
  }
  return kind.value_or(Kind::text);
}

void SheetReader::end_cell() {
  const Kind kind = settle();
  if (kind != Kind::text || !writer_.value().empty()) {
    runs_.push_back({at_.column, cell_.count, kind, std::string(writer_.value())});
    writer_.set_value({});
    sums_above_ |= !cell_.formula.empty() && grid::sums_above(in_excel_syntax(cell_.formula), at_);
  }
  at_.column = advanced(at_.column, cell_.count);
}

void SheetReader::end_row() {
  std::erase_if(runs_, [&](const Run& run) {
    return !repeats_.allows(uint64_t{run.count} * row_count_ - 1,
                            sizeof(grid::Block::PackedCell) + run.text.size());
  });
  for (uint32_t row = at_.row; !runs_.empty() && row < at_.row + row_count_; ++row) {
    for (const Run& run : runs_) {
      for (uint32_t column = run.column; column < run.column + run.count; ++column) {
        writer_.add({row, column}, run.kind, run.text);
      }
    }
    writer_.mark_row(row, is_hidden_, sums_above_);
  }
  runs_.clear();
  sums_above_ = false;
  at_ = {advanced(at_.row, row_count_), 1};
}

} // namespace assay::ods
