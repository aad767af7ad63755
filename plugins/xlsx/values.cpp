#include "xlsx/values.hpp"

namespace assay::xlsx {
namespace {

double number_in(const Cell& cell) { return parse<double>(cell.text).value_or(0); }

Value moment_of(const Cell& cell, Shown shown, Epoch epoch, Spelling& spelling) {
  const double serial = number_in(cell);
  const Moment moment = spell_moment(serial, shown, epoch, spelling);
  if (moment.iso.empty()) {
    return {ASSAY_CELL_NUMBER, spell_number(serial, spelling), Note::outside_calendar};
  }
  return {ASSAY_CELL_DATETIME, moment.iso,
          moment.is_false_leap_day ? std::optional(Note::false_leap_day) : std::nullopt};
}

} // namespace

Value value_of(const Cell& cell, Epoch epoch, Spelling& spelling) {
  switch (cell.kind) {
  case Kind::shared:
  case Kind::text:
    return {ASSAY_CELL_TEXT, cell.text};
  case Kind::number:
  case Kind::formula_zero:
    return {ASSAY_CELL_NUMBER, cell.text};
  case Kind::long_number:
    return {ASSAY_CELL_NUMBER, spell_number(number_in(cell), spelling)};
  case Kind::boolean:
    return {ASSAY_CELL_BOOLEAN, cell.text};
  case Kind::error:
    return {ASSAY_CELL_ERROR, cell.text};
  case Kind::iso_moment:
    return {ASSAY_CELL_DATETIME, cell.text};
  case Kind::date:
    return moment_of(cell, Shown::date, epoch, spelling);
  case Kind::time:
    return moment_of(cell, Shown::time, epoch, spelling);
  case Kind::date_and_time:
    return moment_of(cell, Shown::date_and_time, epoch, spelling);
  case Kind::duration:
    return {ASSAY_CELL_NUMBER, spell_seconds(number_in(cell), spelling), Note::duration};
  case Kind::unstored:
    break;
  }
  return {};
}

} // namespace assay::xlsx
