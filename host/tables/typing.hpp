// What the cells of a column mean, decided from all of them. One set of rules for every format.
#pragma once

#include "policy/reading.hpp"
#include "tables/cell.hpp"
#include "tables/clocks.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>
#include <assay/values/words.hpp>

#include <functional>
#include <map>

namespace assay::tables {

using values::DateOrder;
using values::exact_digits;
using values::is_digit;
using values::is_missing_marker;
using values::loose_moment_in;
using values::LooseMoment;
using values::plain_number;
using values::read_numeral;
using values::TimeForm;
using values::WrittenDate;

// How numbers and dates are written, where cells leave no doubt of it.
struct Locale {
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
};

struct TypingOptions {
  static TypingOptions from(const ReadingOptions& reading);

  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
  char delimiter = 0;
  bool as_written = false;
  bool is_strict = false;    // see TableRequest
  bool keeps_digits = false; // likewise
  bool is_workbook = false;
  bool reads_text_as_numbers = false; // also text that its format marks as text
  std::vector<std::string> null_values{};
  std::vector<std::string> text_columns{}; // those to leave as written, in folded case
  // Those of the whole table. Asked only about a column whose own cells can be read two ways.
  std::function<Locale()> table_locale = [] { return Locale{}; };
};

// What a receipt must say of a cell.
enum class Remark : uint8_t {
  none,
  serial_date,
  missing_marker,
  odd_cell,
  many_odd_cells,
  error_cell,
  doubtful_mark,
  doubtful_order,
  short_year,
  moved_to_utc,
  doubtful_zone,
  date_as_text,
  rounded,
  merged,
  trailing_minus,
  unit,
  seconds,
  number_as_text,
};
constexpr size_t remark_count = static_cast<size_t>(Remark::number_as_text) + 1;

// How one column is read.
struct Typing {
  ColumnType type = ColumnType::text;
  // Of a text column: what its cells are, though only a strict load reads them so.
  ColumnType form = ColumnType::text;
  // Of a text column: the type that odd cells kept it from.
  ColumnType odd_among = ColumnType::text;
  bool is_strict = false;
  bool keeps_digits = false;
  bool is_workbook = false;
  char decimal_mark = '.';
  std::string_view unit{};
  DateOrder date_order = DateOrder::unknown;
  bool reads_text_as_numbers = false;  // also text that its format marks as text
  bool reads_padded_fractions = false; // as 0012.50
  bool respells_dates = false;
  std::optional<TimeForm> time_form{}; // of the values, if they have times
  bool moves_to_utc = false;
  bool doubts_mark = false;
  bool doubts_order = false;
  bool remarks_numbers = false;     // in a column of text
  bool remarks_look_alikes = false; // there too: times, months, and numbers with a unit
  bool keeps_distinct = false;      // no two cells become the same value
  bool may_have_odd = false;
  bool depends_on_strictness = false;

  struct Result {
    Value value;
    Remark remark = Remark::none;
  };
  // Not for NULL. The value may point into `spelling`, which also gets a rounded number's digits.
  Result read(const assay_cell& cell, std::string& spelling) const {
    if (cell.kind == ASSAY_CELL_UNTYPED) {
      if (type == ColumnType::text && !doubts_order && !remarks_numbers && !remarks_look_alikes) {
        return {Value::of(text_of(cell))};
      }
      if (type == ColumnType::real && !doubts_mark) {
        if (const auto plain = plain_number(text_of(cell), decimal_mark)) {
          return {Value::of(plain->real())};
        }
      }
      if (const auto plain =
              type == ColumnType::integer ? plain_number(text_of(cell)) : std::nullopt;
          plain && plain->decimals == 0) {
        return {Value::of(plain->digits)};
      }
    }
    return read_with_care(cell, spelling);
  }
  // `read` without its short cuts.
  Result read_with_care(const assay_cell& cell, std::string& spelling) const;
  // Such as "decimal comma"; empty if the cells are taken as they stand.
  std::string description() const;
};

// Gathers the evidence for a Typing.
class ColumnSurvey {
public:
  explicit ColumnSurvey(const TypingOptions& options) : options_(options) {}

  // A cell that is not NULL, and how many rows have it.
  void add(const assay_cell& cell, uint64_t count);
  Typing conclude(std::string_view column_name) const;
  // The cells that are no markers.
  uint64_t filled() const { return cells_ - markers_; }
  bool has_numbers_as_text() const { return numbers_as_text_ > 0; }
  Locale locale() const;

private:
  // The cells that are numbers with one decimal mark.
  struct Numbers {
    uint64_t all = 0;
    uint64_t only_so = 0; // no numbers with the other mark
    uint64_t fractions = 0;
    uint64_t identifiers = 0;
    uint64_t padded_fractions = 0; // such as 007.1
    uint64_t dressed = 0;          // with thousands marks, a unit or a minus
    uint64_t addresses = 0;
    std::map<std::string_view, uint64_t> units;
  };
  struct Dates {
    uint64_t all = 0;
    uint64_t with_time = 0;
    uint64_t short_years = 0;
    uint64_t only_dmy = 0;
    uint64_t only_mdy = 0;
    uint64_t either = 0;
    bool either_without_dots = false;
    bool all_iso = true;
    bool has_padding = false;
    TimeForm form; // of the first with a zone, or else of the first with a time
    bool zones_differ = false;
    uint32_t fraction_digits = 0;
  };

  bool add_number(const assay_cell& cell, uint64_t count);
  bool add_date(std::string_view padded, uint64_t count);
  void add_time(const WrittenDate& date, uint64_t count);
  void note_form(size_t width, size_t decimals);
  void choose_mark(Typing& typing) const;
  bool conclude_numbers(Typing& typing, uint64_t filled) const;
  bool conclude_dates(Typing& typing, uint64_t filled) const;
  void conclude_others(Typing& typing, std::string_view column_name) const;
  ColumnType type_of_typed_values() const;

  const TypingOptions& options_;
  uint64_t cells_ = 0;
  uint32_t kinds_ = 0;
  uint64_t markers_ = 0; // and spreadsheet errors: neither says what a column is
  uint64_t booleans_ = 0;
  uint64_t plain_integers_ = 0;
  uint64_t numbers_as_text_ = 0;
  uint64_t two_way_points_ = 0; // such as 1.234
  uint64_t two_way_commas_ = 0;
  uint32_t sampled_ = 0;     // the first distinct cells
  uint32_t look_alikes_ = 0; // among them
  size_t number_width_ = 0;
  bool widths_differ_ = false;
  size_t widest_number_ = 0;
  size_t least_decimals_ = SIZE_MAX;
  size_t most_decimals_ = 0;
  bool has_other_spelling_ = false; // a number that is not in the one plain form of its value
  uint64_t documents_ = 0;
  bool has_seconds_ = false; // that stand for elapsed times
  ClockSurvey clocks_;
  Numbers with_point_;
  Numbers with_comma_;
  Dates dates_;
};

inline bool is_elapsed_time(const assay_cell& cell) {
  return cell.kind == ASSAY_CELL_DATETIME &&
         text_of(cell).substr(0, 2).find('P') != std::string_view::npos;
}
// A workbook's elapsed time as a load that is not strict has it. It points into `spelling`.
assay_cell in_seconds(const assay_cell& elapsed, std::string& spelling);
std::optional<bool> boolean_of(const assay_cell& cell);
// As "12 kg", or digits of another script.
bool is_unread_number(std::string_view text);
// A quick test that most words fail: false if neither a number nor a date can have this text.
bool may_have_figures(std::string_view text);

} // namespace assay::tables
