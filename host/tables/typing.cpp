#include "tables/typing.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "tables/native.hpp"

#include <assay/values/times.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace assay::tables {
namespace {

using Result = Typing::Result;

// As a spreadsheet shows it.
double in_exact_digits(double number) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific,
                                  exact_digits - 1)
                        .ptr;
  std::from_chars(text.begin(), end, number);
  return number;
}

// Whether a real's shortest digits are another amount. Programs print reals to 17 digits or more,
// but such text has many decimals, and means the real.
bool needs_decimal(const values::Numeral& numeral) {
  constexpr int most_decimals = 6;
  const auto written = Figure::of(Value::decimal(numeral.digits));
  return numeral.is_rounded_as_real() ||
         (written && written->exponent < 0 && written->decimals() <= most_decimals &&
          written->digits != Figure::of(Value::of(numeral.real())).value_or(Figure{}).digits);
}

std::optional<Result> as_number(const Typing& typing, const assay_cell& cell,
                                std::string& spelling) {
  const bool is_stored_number = cell.kind == ASSAY_CELL_NUMBER;
  if (!is_stored_number && cell.kind != ASSAY_CELL_UNTYPED &&
      !(cell.kind == ASSAY_CELL_TEXT && typing.reads_text_as_numbers)) {
    return std::nullopt;
  }
  const std::string_view text = text_of(cell);
  const char mark = is_stored_number ? '.' : typing.decimal_mark;
  const bool as_real = typing.type == ColumnType::real;
  const bool may_doubt = typing.doubts_mark && !is_stored_number;
  if (const auto plain = plain_number(text, mark); plain && (plain->decimals == 0 || !may_doubt)) {
    return Result{as_real ? Value::of(plain->real()) : Value::of(plain->digits)};
  }
  const auto numeral = read_numeral(text, mark);
  if (!numeral ||
      (numeral->is_identifier && (numeral->is_integer || !typing.reads_padded_fractions)) ||
      (!numeral->unit.empty() && numeral->unit != typing.unit)) {
    return std::nullopt;
  }
  constexpr int64_t exact = int64_t{1} << 53U;
  const auto integer = numeral->integer();
  const Value value = integer && (!as_real || *integer < -exact || *integer > exact)
                          ? Value::of(*integer)
                          : Value::of(numeral->real());
  if (!integer && typing.keeps_digits && numeral->digits.size() > exact_digits) {
    if (typing.is_workbook && is_stored_number) {
      return Result{Value::of(in_exact_digits(value.real))};
    }
    if (needs_decimal(*numeral)) {
      spelling = numeral->digits;
      if (spelling.find('e') == spelling.npos && spelling.find('.') != spelling.npos) {
        spelling.resize(spelling.find_last_not_of('0') + 1);
        spelling.resize(spelling.size() - (spelling.ends_with('.') ? 1 : 0));
      }
      return Result{Value::decimal(spelling), Remark::rounded};
    }
  } else if (!integer && numeral->is_rounded_as_real()) {
    spelling = numeral->digits;
    return Result{value, Remark::rounded};
  }
  if (const auto other = may_doubt ? read_numeral(text, mark == '.' ? ',' : '.') : std::nullopt;
      other && other->digits != numeral->digits) {
    return Result{value, Remark::doubtful_mark};
  }
  if (numeral->is_integer && !numeral->is_grouped && text.ends_with('-')) {
    return Result{value, Remark::trailing_minus};
  }
  return Result{value, numeral->unit.empty() ? Remark::none : Remark::unit};
}

bool reads_two_ways(const WrittenDate& date) {
  const auto dmy = date.day(DateOrder::dmy);
  const auto mdy = date.day(DateOrder::mdy);
  return dmy && mdy && dmy != mdy;
}

std::optional<Result> as_date(const Typing& typing, std::string_view text, std::string& spelling) {
  const auto date = WrittenDate::read(trim(text));
  if (!date) {
    return std::nullopt;
  }
  auto day = date->day(typing.date_order);
  if (!day && typing.date_order == DateOrder::unknown) {
    if (reads_two_ways(*date)) {
      return Result{typing.is_strict ? Value{} : Value::of(text), Remark::doubtful_order};
    }
    day = date->day(DateOrder::dmy) ? date->day(DateOrder::dmy) : date->day(DateOrder::mdy);
  }
  if (!day) {
    return std::nullopt;
  }
  if (!typing.respells_dates) {
    return Result{Value::of(trim(text))};
  }
  const TimeForm form = typing.time_form.value_or(TimeForm{});
  spelling = date->iso_text(*day, form.fraction_digits, typing.moves_to_utc);
  Remark remark = Remark::none;
  if (date->has_short_year()) {
    remark = Remark::short_year;
  } else if (date->has_time() && form.zone != 0 && date->time_form().zone == 0) {
    remark = Remark::doubtful_zone;
  } else if (typing.moves_to_utc && date->time_form().offset != 0) {
    remark = Remark::moved_to_utc;
  }
  return Result{Value::of(spelling), remark};
}

std::optional<Result> as_clock(ColumnType type, std::string_view text, std::string& spelling) {
  const auto time = type == ColumnType::time ? values::read_time_of_day(trim(text))
                                             : values::read_duration(trim(text));
  if (!time) {
    return std::nullopt;
  }
  return Result{Value::of(spelling = values::clock_text(time->microseconds))};
}

Result as_json(const assay_cell& cell, std::string& spelling) {
  const bool is_json = cell.kind == ASSAY_CELL_JSON || cell.kind == ASSAY_CELL_NUMBER ||
                       cell.kind == ASSAY_CELL_BOOLEAN;
  return {
      Value::of(is_json ? text_of(cell) : std::string_view(spelling = Json(text_of(cell)).dump()))};
}

Remark remark_on_text(const Typing& typing, const assay_cell& cell) {
  const std::string_view text = text_of(cell);
  if (cell.kind == ASSAY_CELL_ERROR) {
    return Remark::error_cell;
  }
  if (const auto date = typing.doubts_order ? WrittenDate::read(trim(text)) : std::nullopt;
      date && reads_two_ways(*date)) {
    return Remark::doubtful_order;
  }
  if (typing.remarks_look_alikes && loose_moment_in(text) == LooseMoment::sorts_wrong) {
    return Remark::date_as_text;
  }
  if (typing.remarks_look_alikes && is_unread_number(text)) {
    return Remark::number_as_text;
  }
  const bool is_number = typing.remarks_numbers && may_have_figures(text) &&
                         (plain_number(text) || read_numeral(text, '.') || read_numeral(text, ','));
  return is_number ? Remark::number_as_text : Remark::none;
}

} // namespace

assay_cell in_seconds(const assay_cell& elapsed, std::string& spelling) {
  const auto time = values::read_duration(text_of(elapsed));
  if (!time) {
    return {elapsed.data, elapsed.size, ASSAY_CELL_TEXT};
  }
  spelling = canonical_text(Value::of(static_cast<double>(time->microseconds) / 1e6));
  return {spelling.data(), static_cast<uint32_t>(spelling.size()), ASSAY_CELL_NUMBER};
}

std::optional<bool> boolean_of(const assay_cell& cell) {
  return cell.kind == ASSAY_CELL_UNTYPED || cell.kind == ASSAY_CELL_BOOLEAN
             ? values::read_boolean(text_of(cell))
             : std::nullopt;
}

bool is_unread_number(std::string_view text) {
  constexpr size_t longest_unit = 4;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> scripts{
      {{"\uFF10", "\uFF19"}, {"\u0660", "\u0669"}, {"\u06F0", "\u06F9"}, {"\u0966", "\u096F"}}};
  for (const auto& [zero, nine] : scripts) {
    const auto is_figure = [low = zero, high = nine](std::string_view letter) {
      return letter >= low && letter <= high;
    };
    if (text.size() >= zero.size() && is_figure(text.substr(0, zero.size())) &&
        is_figure(text.substr(text.size() - zero.size()))) {
      return true;
    }
  }
  const size_t space = text.rfind(' ');
  if (space == std::string_view::npos || text.size() - space - 1 > longest_unit ||
      std::ranges::any_of(text.substr(space), is_digit)) {
    return false;
  }
  return read_numeral(text.substr(0, space), '.') || read_numeral(text.substr(0, space), ',');
}

bool may_have_figures(std::string_view text) {
  // Only a unit, a zone or padding comes after the last digit.
  constexpr size_t longest_ending = 8;
  return std::any_of(text.rbegin(), text.rbegin() + std::min(text.size(), longest_ending),
                     is_digit);
}

TypingOptions TypingOptions::from(const ReadingOptions& reading) {
  const std::string order = reading.date_order.value_or("");
  std::vector<std::string> text_columns;
  for (const std::string& name : split(reading.text_columns.value_or(""), ',')) {
    text_columns.push_back(folded(trim(name)));
  }
  std::vector<std::string> null_values;
  if (reading.null_values) {
    for (const std::string& value : split(*reading.null_values, ',')) {
      null_values.emplace_back(trim(value));
    }
  }
  return {.decimal_mark = reading.decimal_mark.value_or("")[0],
          .date_order = order == "dmy"   ? DateOrder::dmy
                        : order == "mdy" ? DateOrder::mdy
                        : order == "ymd" ? DateOrder::ymd
                                         : DateOrder::unknown,
          .reads_text_as_numbers = reading.decimal_mark.has_value(),
          .null_values = std::move(null_values),
          .text_columns = std::move(text_columns)};
}

Result Typing::read_with_care(const assay_cell& cell, std::string& spelling) const {
  if (cell.kind >= first_typed_kind) {
    const Value value = typed_value(cell);
    const bool is_integer =
        !keeps_distinct && value.kind == Value::Kind::real && is_whole(value.real);
    return {is_integer ? Value::of(static_cast<int64_t>(value.real)) : value};
  }
  if (is_workbook && !is_strict && is_elapsed_time(cell)) {
    return {read_with_care(in_seconds(cell, spelling), spelling).value, Remark::seconds};
  }
  const std::string_view text = text_of(cell);
  std::optional<Result> result;
  switch (type) {
  case ColumnType::integer:
  case ColumnType::real:
    result = as_number(*this, cell, spelling);
    break;
  case ColumnType::date:
  case ColumnType::datetime:
    result = as_date(*this, text, spelling);
    break;
  case ColumnType::time:
  case ColumnType::duration:
    result = as_clock(type, text, spelling);
    break;
  case ColumnType::json:
    return as_json(cell, spelling);
  case ColumnType::boolean:
    if (const auto truth = boolean_of(cell)) {
      result = Result{Value::of(int64_t{*truth ? 1 : 0})};
    }
    break;
  default:
    return {Value::of(text), remark_on_text(*this, cell)};
  }
  if (result) {
    return *result;
  }
  if (is_missing_marker(text)) {
    return {{}, Remark::missing_marker};
  }
  return {is_strict ? Value{} : Value::of(text),
          cell.kind == ASSAY_CELL_ERROR ? Remark::error_cell : Remark::odd_cell};
}

std::string Typing::description() const {
  if (type == ColumnType::integer || type == ColumnType::real) {
    return decimal_mark == ',' ? "decimal comma" : "";
  }
  if (!respells_dates) {
    return "";
  }
  const std::string order = date_order == DateOrder::dmy   ? "day first"
                            : date_order == DateOrder::mdy ? "month first"
                                                           : "dates made ISO";
  return moves_to_utc ? order + ", in UTC" : order;
}

} // namespace assay::tables
