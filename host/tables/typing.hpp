// What the cells of a column mean, decided from all of them. One set of rules for every format.
#pragma once

#include "policy/reading.hpp"
#include "tables/cell.hpp"
#include "tables/receipt.hpp"

#include <assay/values/dates.hpp>
#include <assay/values/numbers.hpp>
#include <assay/values/words.hpp>

#include <functional>
#include <map>

namespace assay::tables {

using values::DateOrder;
using values::is_digit;
using values::is_missing_marker;
using values::loose_moment_in;
using values::LooseMoment;
using values::plain_number;
using values::read_numeral;
using values::TimeForm;
using values::WrittenDate;

// How numbers and dates are written, where cells leave no doubt of it.
struct Habits {
  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
};

struct TypingOptions {
  static TypingOptions from(const ReadingOptions& reading);

  char decimal_mark = 0;
  DateOrder date_order = DateOrder::unknown;
  char delimiter = 0;
  bool as_written = false;
  bool is_strict = false; // see TableRequest
  bool is_workbook = false;
  std::vector<std::string> text_columns{}; // those to leave as written, in folded case
  // Those of the whole table. Asked only about a column whose own cells can be read two ways.
  std::function<Habits()> table_habits = [] { return Habits{}; };
};

// What a receipt must say of a cell.
enum class Remark : uint8_t {
  none,
  serial_date,
  missing_marker,
  odd_cell,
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
  number_as_text,
};
constexpr size_t remark_count = static_cast<size_t>(Remark::number_as_text) + 1;

// How one column is read.
struct Typing {
  ColumnType type = ColumnType::text;
  char decimal_mark = '.';
  std::string_view unit{};
  DateOrder date_order = DateOrder::unknown;
  bool reads_text_as_numbers = false; // also text that its format marks as text
  bool respells_dates = false;
  std::optional<TimeForm> time_form{}; // of the values, if they have times
  bool moves_to_utc = false;
  bool doubts_mark = false;
  bool doubts_order = false;
  bool remarks_numbers = false;     // in a column of text
  bool remarks_look_alikes = false; // there too: times, months, and numbers with a unit
  bool keeps_distinct = false;      // no two cells become the same value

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
  Warning explain(Remark remark) const;
};

// Gathers the evidence for a Typing.
class ColumnSurvey {
public:
  explicit ColumnSurvey(const TypingOptions& options) : options_(options) {}

  // A cell that is not NULL, and how many rows have it.
  void add(const assay_cell& cell, uint64_t count);
  Typing conclude() const;
  Habits habits() const;

private:
  // The cells that are numbers with one decimal mark.
  struct Numbers {
    uint64_t all = 0;
    uint64_t only_so = 0; // no numbers with the other mark
    uint64_t fractions = 0;
    uint64_t identifiers = 0;
    uint64_t dressed = 0; // with thousands marks, a unit or a minus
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
  void note_width(size_t width);
  void choose_mark(Typing& typing) const;
  bool conclude_numbers(Typing& typing, uint64_t filled) const;
  bool conclude_dates(Typing& typing, uint64_t filled) const;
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
  Numbers with_point_;
  Numbers with_comma_;
  Dates dates_;
};

std::optional<bool> boolean_of(const assay_cell& cell);
// As "12 kg", or digits of another script.
bool is_unread_number(std::string_view text);
// A quick test that most words fail: false if neither a number nor a date can have this text.
bool may_have_figures(std::string_view text);

} // namespace assay::tables
