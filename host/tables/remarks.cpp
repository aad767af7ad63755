#include "tables/remarks.hpp"

#include "schema/decimal.hpp"

#include <fmt/core.h>

namespace assay::tables {
namespace {

Warning explain_odd_cell(const Typing& typing) {
  const std::string cell =
      fmt::format("a cell that is not of the column's type, {},", type_name(typing.type));
  if (typing.is_strict) {
    return {"table.odd-cell", cell + " was read as NULL",
            "mend the cell, or name the column in the text_columns option to get it as written"};
  }
  return {"table.odd-cell", cell + " was kept as text",
          typing.type == ColumnType::date || typing.type == ColumnType::datetime
              ? "mend the cell; in SQLite's dialect, leave it out with date(x) IS NOT NULL"
              : "mend the cell; in SQLite's dialect, leave it out with typeof(x) <> 'text'"};
}

Warning explain(Remark remark, const Typing& typing) {
  const std::string_view mark = typing.decimal_mark == ',' ? "comma" : "point";
  const bool is_null = typing.is_strict && typing.type != ColumnType::text;
  const std::string fate = is_null ? "read as NULL" : "kept as text";
  switch (remark) {
  case Remark::serial_date:
    return {"table.serial-date",
            "numbers that may be a spreadsheet's serial dates were read as numbers",
            typing.is_strict
                ? "if they are, use DATE '1899-12-30' + x::INTEGER, or export them as dates"
                : "if they are, export them as dates, or in SQLite's dialect use "
                  "date('1899-12-30', x || ' days')"};
  case Remark::missing_marker:
    return {"table.missing-marker", "a marker such as n/a was read as NULL",
            "sums and means leave it out"};
  case Remark::error_cell:
    return {"table.error-cell", "a spreadsheet error was " + fate,
            typing.is_strict
                ? "mend the formula"
                : "mend the formula; in SQLite's dialect, leave it out with typeof(x) <> 'text'"};
  case Remark::doubtful_mark:
    return {
        "table.doubtful-decimal-mark",
        fmt::format(
            "a number such as 1,234 could be read two ways, and was read as having a decimal {}",
            mark),
        "set the decimal_mark option to . or ,"};
  case Remark::doubtful_order:
    return {"table.doubtful-date-order",
            "a date whose day and month could be either way round was " +
                (is_null ? fate : "kept as written"),
            "set the date_order option to dmy or mdy"};
  case Remark::short_year:
    return {"table.short-year", "a year of two digits was put between 1969 and 2068",
            "export years in full; if the year comes first, set the date_order option to ymd"};
  case Remark::moved_to_utc:
    return {"table.time-zones",
            "the column has several UTC offsets, so a time was converted to UTC",
            "times compare as instants; days and hours are those of UTC, not local ones"};
  case Remark::doubtful_zone:
    return {"table.doubtful-time-zone",
            "a time with no UTC offset, among times that have one, was not converted",
            "it may be hours out of order; export every time with its offset"};
  case Remark::date_as_text:
    return {"table.date-as-text",
            "what looks like a date or time was kept as text, so it sorts and compares as text",
            "export dates as 2026-03-04, times as 09:30 and zones as +01:00"};
  case Remark::rounded:
    return {"table.rounded", "a number has more digits than a real can hold, and was rounded",
            "rely on its first 15 digits only"};
  case Remark::merged:
    return {"table.merged-numbers",
            "numbers that differ only in zeros at their end, as 1.1 and 1.10 do, were read "
            "as equal",
            "if they are versions or codes, name the column in the text_columns option"};
  case Remark::trailing_minus:
    return {"table.trailing-minus", "a dash after a whole number was read as its minus sign",
            "if it marks a grade or a range, name the column in the text_columns option"};
  case Remark::unit:
    return {"table.unit", fmt::format("a number was read without its {}", typing.unit),
            "the figure is used as written: 12% is 12, and no currency is converted"};
  case Remark::seconds:
    return {"table.seconds", "a duration was read as a number of seconds",
            "divide by 3600.0 for hours"};
  case Remark::number_as_text:
    return {"table.number-as-text",
            "a number is in a column of text, so it sorts and compares as text",
            "CAST it in SQL; where a file stores numbers as text, set the decimal_mark option"};
  case Remark::many_odd_cells:
    return {"table.many-odd-cells",
            fmt::format("too many cells are not of the type {}, so the column was read as text",
                        type_name(typing.odd_among)),
            "it sorts and compares as text; if those cells mean no value, list them in the "
            "null_values option"};
  default:
    return explain_odd_cell(typing);
  }
}

} // namespace

void Remarks::add_rounded(const std::string& digits) {
  using schema::Decimal;
  rounded_range_.resize(2, digits);
  if (Decimal(digits) < Decimal(rounded_range_.front())) {
    rounded_range_.front() = digits;
  }
  if (Decimal(digits) > Decimal(rounded_range_.back())) {
    rounded_range_.back() = digits;
  }
}

void Remarks::describe(const Typing& typing, ColumnInfo& column) const {
  const bool is_exact = typing.is_strict ? column.precision > 0 : typing.keeps_digits;
  if (!is_exact) {
    column.rounded_range = rounded_range_;
  }
  column.odd_among = typing.odd_among;
  for (size_t index = 0; index < remark_count; ++index) {
    const auto remark = static_cast<Remark>(index);
    const Tally& tally = tallies_[index];
    if (tally.count == 0 || (remark == Remark::rounded && is_exact)) {
      continue;
    }
    Warning& warning = column.warnings.emplace_back(explain(remark, typing));
    warning.count = tally.count;
    warning.column = column.name;
    warning.line = tally.place;
    warning.reads_as_null = typing.is_strict && typing.type != ColumnType::text && is_odd(remark);
    if (typing.type == ColumnType::text ? remark == Remark::many_odd_cells : is_odd(remark)) {
      column.first_odd_line =
          column.odd_count == 0 ? tally.place : std::min(column.first_odd_line, tally.place);
      column.odd_count += tally.count;
    }
  }
}

} // namespace assay::tables
