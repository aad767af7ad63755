#include "xls/sheet.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <utility>

namespace assay::xls {
namespace {

using grid::Address;
using grid::Kind;
using grid::Note;

constexpr size_t max_rows = size_t{1} << 16U;

// Rows and columns count from 0 in the file. In a formula, a column's top bits are flags.
grid::Area take_area(Records& records) {
  constexpr unsigned column_bits = 0x3FFF;
  const uint32_t first_row = records.take<uint16_t>();
  const uint32_t last_row = records.take<uint16_t>();
  const uint32_t first_column = records.take<uint16_t>() & column_bits;
  const uint32_t last_column = records.take<uint16_t>() & column_bits;
  return {{first_row + 1, first_column + 1}, {last_row + 1, last_column + 1}};
}

// An "RK" number is an integer or the top of a double, in 30 bits, and perhaps in hundredths.
double short_number(uint32_t bits) {
  const double number = (bits & 2U) != 0 ? static_cast<int32_t>(bits) >> 2
                                         : std::bit_cast<double>(uint64_t{bits & ~3U} << 32U);
  return (bits & 1U) != 0 ? number / 100 : number;
}

std::string_view error_text(uint8_t code) {
  constexpr std::pair<uint8_t, std::string_view> errors[] = {
      {0x00, "#NULL!"}, {0x07, "#DIV/0!"}, {0x0F, "#VALUE!"}, {0x17, "#REF!"},
      {0x1D, "#NAME?"}, {0x24, "#NUM!"},   {0x2A, "#N/A"},    {0x2B, "#GETTING_DATA"}};
  const auto* found = std::ranges::find(errors, code, &std::pair<uint8_t, std::string_view>::first);
  return found == std::end(errors) ? "#N/A" : found->second;
}

// The area of a formula that is just SUM(area): an area's token, and then the function's.
std::optional<grid::Area> take_summed_area(Records& records) {
  constexpr size_t size = 13;
  constexpr unsigned token_bits = 0x1F; // the others tell a reference from a value
  constexpr unsigned area_token = 0x05;
  if (records.take<uint16_t>() != size || records.left() < size ||
      (records.take<uint8_t>() & token_bits) != area_token) {
    return std::nullopt;
  }
  const grid::Area area = take_area(records);
  const std::string_view call = records.take_bytes(4);
  const bool is_sum =
      call.starts_with("\x19\x10") || call.substr(1) == std::string_view("\1\4\0", 3);
  return is_sum ? std::optional(area) : std::nullopt;
}

// Writers may put cells in any order, so all are gathered before any is passed on.
class Gatherer {
public:
  Gatherer(const Workbook& workbook, Records records, const grid::TakeBlock& take)
      : workbook_(workbook), records_(records), writer_(take) {}

  grid::SheetFacts read() {
    while (records_.next()) {
      take_record();
    }
    end_formula();
    std::ranges::stable_sort(cells_, {}, &Cell::at);
    for (const Cell& cell : cells_) {
      write(cell);
      writer_.mark_row(cell.at.row, hidden_rows_[cell.at.row - 1], cell.sums_above);
    }
    return writer_.finish();
  }

private:
  struct Cell {
    Address at;
    uint16_t style = 0;
    Kind kind = Kind::text;
    bool sums_above = false;
    bool may_be_placeholder = false;
    uint32_t index = 0; // of a shared string, or the size of a text
    size_t text_begin = 0;
    double number = 0;
  };

  Cell& begin_cell() {
    end_formula();
    const uint32_t row = records_.take<uint16_t>();
    const uint32_t column = records_.take<uint16_t>();
    return cells_.emplace_back(Cell{{row + 1, column + 1}, records_.take<uint16_t>()});
  }

  void set_text(Cell& cell, Kind kind, std::string_view text) {
    cell.kind = kind;
    cell.text_begin = texts_.size();
    cell.index = text.size();
    texts_ += text;
  }

  static void set_number(Cell& cell, double number) {
    cell.kind = Kind::number;
    cell.number = number;
  }

  void set_boolean_or_error(Cell& cell, uint8_t value, bool is_error) {
    const std::string_view truth = value != 0 ? "true" : "false";
    set_text(cell, is_error ? Kind::error : Kind::boolean, is_error ? error_text(value) : truth);
  }

  void take_text(Cell& cell) {
    std::string text;
    records_.take_text(records_.take<uint16_t>(), workbook_.decoder, text);
    set_text(cell, Kind::text, text);
  }

  // A formula whose text does not follow it has no stored value.
  void end_formula() {
    if (std::exchange(awaits_text_, false)) {
      cells_.back().kind = Kind::unstored;
    }
  }

  void take_record();
  void take_short_numbers();
  void take_formula();
  void write(const Cell& cell);

  const Workbook& workbook_;
  Records records_;
  grid::SheetWriter writer_;
  std::vector<Cell> cells_;
  std::string texts_;
  std::bitset<max_rows> hidden_rows_;
  bool awaits_text_ = false;
  bool has_calculated_ = false;
};

void Gatherer::take_record() {
  switch (records_.id()) {
  case Id::shared_text: {
    Cell& cell = begin_cell();
    cell.kind = Kind::shared;
    cell.index = records_.take<uint32_t>();
    break;
  }
  case Id::text:
  case Id::rich_text:
    return take_text(begin_cell());
  case Id::number: {
    Cell& cell = begin_cell();
    return set_number(cell, records_.take<double>());
  }
  case Id::short_number:
  case Id::short_numbers:
    return take_short_numbers();
  case Id::boolean_or_error: {
    Cell& cell = begin_cell();
    const auto value = records_.take<uint8_t>();
    return set_boolean_or_error(cell, value, records_.take<uint8_t>() != 0);
  }
  case Id::formula:
    return take_formula();
  case Id::formula_text:
    if (std::exchange(awaits_text_, false)) {
      take_text(cells_.back());
    }
    break;
  case Id::row: {
    constexpr size_t before_flags = 10;
    constexpr unsigned hidden_flag = 0x20;
    const auto row = records_.take<uint16_t>();
    records_.take_bytes(before_flags);
    hidden_rows_[row] = (records_.take<uint8_t>() & hidden_flag) != 0;
    break;
  }
  case Id::merges:
    for (auto count = records_.take<uint16_t>(); count > 0; --count) {
      writer_.merge(take_area(records_));
    }
    break;
  default:
    break;
  }
}

// After the first, each has only its style and its number.
void Gatherer::take_short_numbers() {
  constexpr size_t further_size = sizeof(uint16_t) + sizeof(uint32_t);
  Cell& first = begin_cell();
  set_number(first, short_number(records_.take<uint32_t>()));
  for (Address at = first.at;
       records_.id() == Id::short_numbers && records_.left() >= further_size;) {
    ++at.column;
    Cell& cell = cells_.emplace_back(Cell{at, records_.take<uint16_t>()});
    set_number(cell, short_number(records_.take<uint32_t>()));
  }
}

void Gatherer::take_formula() {
  enum Result : char { text, boolean, error, empty };
  constexpr unsigned calculate_on_load = 2;
  Cell& cell = begin_cell();
  const std::string_view result = records_.take_bytes(sizeof(double));
  const auto flags = records_.take<uint16_t>();
  // Libraries that cannot calculate store 0, and ask for a calculation, or they store empty text.
  if (!result.ends_with("\xFF\xFF")) {
    set_number(cell, number_at<double>(result, 0));
    cell.may_be_placeholder = cell.number == 0 && (flags & calculate_on_load) != 0;
  } else if (result[0] == boolean || result[0] == error) {
    set_boolean_or_error(cell, result[2], result[0] == error);
  } else {
    awaits_text_ = result[0] == text;
    cell.may_be_placeholder = result[0] == empty;
  }
  has_calculated_ |= !cell.may_be_placeholder;
  records_.take<uint32_t>(); // unused
  const auto summed = workbook_.decoder.is_utf16() ? take_summed_area(records_) : std::nullopt;
  cell.sums_above = summed && grid::is_above(*summed, cell.at);
}

void Gatherer::write(const Cell& cell) {
  static const grid::NumberFormat general;
  if (cell.may_be_placeholder && !has_calculated_) {
    writer_.add(cell.at, Kind::unstored, {});
  } else if (cell.kind == Kind::number) {
    const bool has_style = cell.style < workbook_.styles.size();
    if (!has_style && cell.style > 0) {
      writer_.note(Note::bad_style, cell.at);
    }
    std::array<char, 32> digits{};
    writer_.set_value(
        {digits.data(), std::to_chars(digits.begin(), digits.end(), cell.number).ptr});
    const auto kind = (has_style ? workbook_.styles[cell.style] : general).settle(writer_);
    writer_.end_cell(cell.at, kind.value_or(Kind::text));
  } else if (cell.kind != Kind::shared) {
    writer_.add(cell.at, cell.kind, std::string_view(texts_).substr(cell.text_begin, cell.index));
  } else if (cell.index >= workbook_.strings.size()) {
    writer_.note(Note::bad_string_index, cell.at);
  } else if (!workbook_.strings.is_empty(cell.index)) {
    writer_.end_cell(cell.at, Kind::shared, cell.index);
  }
}

} // namespace

grid::SheetFacts read_cells(const Workbook& workbook, Records records,
                            const grid::TakeBlock& take) {
  return Gatherer(workbook, records, take).read();
}

// The fields are those of Feature11 and its TableFeatureType.
grid::NamedTable read_named_table(Records& records, const Decoder& decoder, size_t sheet) {
  constexpr size_t before_area_count = 19;
  constexpr size_t before_areas = 6;
  constexpr size_t area_size = 8;
  constexpr size_t before_row_counts = 8;
  constexpr size_t before_name = 48;
  records.take_bytes(before_area_count);
  const size_t areas = std::max<uint16_t>(records.take<uint16_t>(), 1);
  records.take_bytes(before_areas);
  grid::NamedTable table{"", sheet, take_area(records)};
  records.take_bytes((areas - 1) * area_size + before_row_counts);
  table.has_header = records.take<uint32_t>() != 0;
  const bool has_totals = records.take<uint32_t>() != 0;
  table.area.last.row -= has_totals && table.area.last.row > table.area.first.row ? 1 : 0;
  records.take_bytes(before_name);
  records.take_text(records.take<uint16_t>(), decoder, table.name);
  if (!table.area.holds(table.area.last) || table.name.empty()) {
    records.fail("describes a table with no cells or no name");
  }
  return table;
}

} // namespace assay::xls
