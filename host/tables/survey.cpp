#include "base/text.hpp"
#include "tables/typing.hpp"

#include <algorithm>
#include <bit>

namespace assay::tables {
namespace {

constexpr uint32_t bit_of(Value::Kind kind) {
  return 1U << (first_typed_kind + static_cast<uint32_t>(kind));
}

// 192.168.100.200 has its dots where thousands marks would be.
bool looks_like_address(std::string_view text) {
  if (std::count(text.begin(), text.end(), '.') != 3) {
    return false;
  }
  const std::vector<std::string> groups = split(text, '.');
  return std::all_of(groups.begin(), groups.end(), [](const std::string& group) {
    return group.size() < 3 || (group.size() == 3 && group <= "255");
  });
}

// In 12E3 no program would have written a number, as it has neither a point nor a sign.
bool looks_like_code(std::string_view text) {
  const size_t letter = text.find_first_not_of("0123456789");
  return letter > 0 && letter != text.npos && text[letter] == 'E' &&
         text.find_first_not_of("0123456789", letter + 1) == text.npos;
}

bool is_most(uint64_t some, uint64_t all) { return some > 0 && some * 2 >= all; }

} // namespace

void ColumnSurvey::add(const assay_cell& cell, uint64_t count) {
  if (options_.is_workbook && !options_.is_strict && is_elapsed_time(cell)) {
    std::string spelling;
    has_seconds_ = true;
    add(in_seconds(cell, spelling), count);
    return;
  }
  cells_ += count;
  kinds_ |= 1U << cell.kind;
  documents_ += cell.kind == ASSAY_CELL_JSON && !options_.as_written ? count : 0;
  if (options_.as_written || cell.kind >= ASSAY_CELL_JSON) {
    return;
  }
  const std::string_view text = text_of(cell);
  constexpr uint32_t sample_size = 200;
  const bool is_sampled = sampled_ < sample_size;
  sampled_ += is_sampled ? 1 : 0;
  if (may_have_figures(text) && cell.kind != ASSAY_CELL_ERROR &&
      (add_number(cell, count) || add_date(text, count))) {
    return;
  }
  if (is_sampled && (loose_moment_in(text) != LooseMoment::none || is_unread_number(text))) {
    ++look_alikes_;
  }
  // Past the sample, text is not tried for what it has not been so far.
  if ((is_sampled || clocks_.count() > 0) && clocks_.add(trim(text), count)) {
    return;
  }
  if (cell.kind == ASSAY_CELL_ERROR || is_missing_marker(text)) {
    markers_ += count;
  } else if (boolean_of(cell)) {
    booleans_ += count;
  }
}

void ColumnSurvey::note_form(size_t width, size_t decimals) {
  widest_number_ = std::max(widest_number_, width);
  least_decimals_ = std::min(least_decimals_, decimals);
  most_decimals_ = std::max(most_decimals_, decimals);
  widths_differ_ = widths_differ_ || (number_width_ != 0 && number_width_ != width);
  number_width_ = width;
}

bool ColumnSurvey::add_number(const assay_cell& cell, uint64_t count) {
  const std::string_view text = text_of(cell);
  const bool is_stored_number = cell.kind == ASSAY_CELL_NUMBER;
  const bool stays_text = cell.kind == ASSAY_CELL_TEXT && !options_.reads_text_as_numbers;
  if (const auto plain = plain_number(text);
      plain && !stays_text && (plain->decimals != 3 || is_stored_number)) {
    const uint64_t fractions = plain->decimals > 0 ? count : 0;
    plain_integers_ += count - fractions;
    with_point_.all += fractions;
    with_point_.fractions += fractions;
    with_point_.only_so += is_stored_number ? 0 : fractions;
    with_comma_.all += is_stored_number ? fractions : 0;
    with_comma_.fractions += is_stored_number ? fractions : 0;
    has_other_spelling_ = has_other_spelling_ || (plain->digits == 0 && text[0] == '-');
    note_form(text.size(), plain->decimals);
    return true;
  }
  if (const auto plain = plain_number(text, ',');
      plain && !stays_text && !is_stored_number && plain->decimals != 3) {
    with_comma_.all += count;
    with_comma_.fractions += count;
    with_comma_.only_so += count;
    has_other_spelling_ = true;
    note_form(text.size(), plain->decimals);
    return true;
  }
  const auto point = read_numeral(text, '.');
  const auto comma = is_stored_number ? point : read_numeral(text, ',');
  if (!point && !comma) {
    return false;
  }
  const std::string& digits = point ? point->digits : comma->digits;
  note_form(text.size(), digits.size() - std::min(digits.find('.'), digits.size() - 1) - 1);
  has_other_spelling_ = true;
  if (stays_text) {
    numbers_as_text_ += count;
    widths_differ_ = widths_differ_ || !std::all_of(text.begin(), text.end(), is_digit);
    return true;
  }
  const auto tally = [&](Numbers& numbers, const values::Numeral& numeral, bool fits_other_mark) {
    numbers.all += count;
    numbers.only_so += fits_other_mark ? 0 : count;
    const bool is_code = !is_stored_number && looks_like_code(text);
    numbers.fractions += numeral.is_integer || is_code ? 0 : count;
    const bool is_padded = numeral.is_identifier && !numeral.is_integer;
    numbers.padded_fractions += is_padded ? count : 0;
    numbers.identifiers += (numeral.is_identifier && !is_padded) || is_code ? count : 0;
    numbers.dressed += numeral.is_grouped || !numeral.unit.empty() ? count : 0;
    numbers.addresses += numeral.is_grouped && looks_like_address(text) ? count : 0;
    if (!numeral.unit.empty()) {
      numbers.units[numeral.unit] += count;
    }
  };
  if (point) {
    tally(with_point_, *point, comma.has_value());
  }
  if (comma) {
    tally(with_comma_, *comma, point.has_value());
  }
  if (point && comma && point->digits != comma->digits) {
    (point->is_integer ? two_way_commas_ : two_way_points_) += count;
  }
  return true;
}

bool ColumnSurvey::add_date(std::string_view padded, uint64_t count) {
  const std::string_view text = trim(padded);
  const auto date = WrittenDate::read(text);
  if (!date) {
    return false;
  }
  if (date->needs_order() && options_.date_order == DateOrder::unknown) {
    const auto dmy = date->day(DateOrder::dmy);
    const auto mdy = date->day(DateOrder::mdy);
    if (!dmy && !mdy) {
      return false;
    }
    if (dmy != mdy) {
      (!mdy ? dates_.only_dmy : !dmy ? dates_.only_mdy : dates_.either) += count;
      dates_.either_without_dots = dates_.either_without_dots || (dmy && mdy && !date->has_dots());
    }
  } else if (!date->day(options_.date_order)) {
    return false;
  }
  dates_.all += count;
  dates_.has_padding = dates_.has_padding || text.size() < padded.size();
  dates_.short_years += date->has_short_year() ? count : 0;
  dates_.all_iso = dates_.all_iso && date->is_iso();
  if (date->has_time()) {
    add_time(*date, count);
  }
  return true;
}

void ColumnSurvey::add_time(const WrittenDate& date, uint64_t count) {
  // One long fraction must not swell every value.
  constexpr uint32_t most_padding = 12;
  const TimeForm& form = date.time_form();
  TimeForm& first = dates_.form;
  dates_.all_iso = dates_.all_iso && (dates_.with_time == 0 || form == first);
  if (dates_.with_time == 0 || (first.zone == 0 && form.zone != 0)) {
    first = form;
  }
  dates_.with_time += count;
  dates_.zones_differ =
      dates_.zones_differ ||
      (form.zone != 0 && (form.zone != first.zone || form.offset != first.offset));
  dates_.fraction_digits =
      std::max(dates_.fraction_digits, std::min(date.needed_fraction_digits(), most_padding));
}

void ColumnSurvey::choose_mark(Typing& typing) const {
  if (options_.decimal_mark != 0) {
    typing.decimal_mark = options_.decimal_mark;
    return;
  }
  const uint64_t points = with_point_.only_so;
  const uint64_t commas = with_comma_.only_so;
  // Semicolons part the cells where the comma is the decimal mark.
  const char usual = options_.delimiter == ';' ? ',' : '.';
  const bool is_open =
      points == commas && two_way_commas_ + (options_.delimiter == ',' ? 0 : two_way_points_) > 0;
  const char table_mark = is_open ? options_.table_locale().decimal_mark : '\0';
  if (points != commas) {
    typing.decimal_mark = commas > points ? ',' : '.';
  } else if (table_mark != 0) {
    typing.decimal_mark = table_mark;
  } else if (two_way_commas_ > two_way_points_) {
    typing.decimal_mark = usual;
  }

  // 1.234 is beyond doubt unless something hints at thousands marks.
  const bool doubts_points =
      typing.decimal_mark == ',' ||
      (table_mark == 0 && options_.delimiter != ',' && (usual == ',' || plain_integers_ > 0));
  const uint64_t open = two_way_commas_ + (doubts_points ? two_way_points_ : 0);
  // A slip of the hand must not settle a whole column in silence.
  constexpr uint64_t most_settled_by_one = 50;
  const bool is_settled =
      table_mark == usual || std::max(points, commas) * most_settled_by_one >= open;
  typing.doubts_mark = open > 0 && (std::min(points, commas) > 0 || !is_settled);
}

bool ColumnSurvey::conclude_numbers(Typing& typing, uint64_t filled) const {
  choose_mark(typing);
  const Numbers& numbers = typing.decimal_mark == '.' ? with_point_ : with_comma_;
  const uint64_t count = plain_integers_ + numbers.all;
  // Amounts that are padded to one width have their cents, and codes such as 007.1 do not.
  typing.reads_padded_fractions = least_decimals_ == most_decimals_ && most_decimals_ >= 2;
  const bool has_dotted_codes =
      numbers.padded_fractions > 0 && !typing.reads_padded_fractions && numbers.dressed == 0;
  if (has_dotted_codes && is_most(count, filled)) {
    typing.odd_among = ColumnType::real;
  }
  const bool are_codes =
      has_dotted_codes || (numbers.identifiers > 0 && numbers.fractions + numbers.dressed == 0);
  const bool are_addresses = numbers.addresses > 0 && numbers.addresses == count;
  if (are_codes || are_addresses || !is_most(count, filled)) {
    // Digits of one width sort as text just as they do as numbers.
    typing.remarks_numbers = !are_addresses && (count + numbers_as_text_) * 5 >= filled &&
                             (widths_differ_ || numbers.fractions + numbers.dressed > 0);
    return false;
  }
  typing.type = numbers.fractions > 0 ? ColumnType::real : ColumnType::integer;
  const auto commonest = std::max_element(
      numbers.units.begin(), numbers.units.end(),
      [](const auto& left, const auto& right) { return left.second < right.second; });
  // A few percentages among bare numbers are on another scale.
  if (commonest != numbers.units.end() &&
      (commonest->first != "%" || is_most(commonest->second, count))) {
    typing.unit = commonest->first;
  }
  typing.keeps_distinct =
      typing.keeps_distinct && !has_other_spelling_ && least_decimals_ == most_decimals_;
  typing.may_have_odd = count < filled || numbers.identifiers + numbers.padded_fractions > 0 ||
                        numbers.units.size() > (typing.unit.empty() ? 0 : 1);
  typing.depends_on_strictness = typing.type == ColumnType::real && widest_number_ > exact_digits;
  return true;
}

bool ColumnSurvey::conclude_dates(Typing& typing, uint64_t filled) const {
  // Among other codes, 10-11-12 is a code too.
  if (!is_most(dates_.all, filled) ||
      (dates_.short_years == dates_.all && dates_.all * 10 < filled * 9)) {
    return false;
  }
  typing.date_order = options_.date_order;
  if (typing.date_order == DateOrder::unknown && dates_.only_dmy + dates_.only_mdy > 0) {
    typing.date_order = locale().date_order;
  } else if (typing.date_order == DateOrder::unknown && dates_.either > 0) {
    // No country puts the month first between dots.
    typing.date_order =
        dates_.either_without_dots ? options_.table_locale().date_order : DateOrder::dmy;
  }
  typing.doubts_order = typing.date_order == DateOrder::unknown && dates_.either > 0;
  if (typing.doubts_order && is_most(dates_.either, dates_.all)) {
    return false;
  }
  typing.type = dates_.with_time > 0 ? ColumnType::datetime : ColumnType::date;
  typing.may_have_odd = dates_.all < filled || typing.doubts_order;
  typing.respells_dates = !dates_.all_iso;
  typing.moves_to_utc = dates_.zones_differ;
  if (dates_.with_time > 0) {
    typing.time_form =
        dates_.all_iso ? dates_.form
                       : TimeForm{.zone = dates_.zones_differ ? 'Z' : dates_.form.zone,
                                  .offset = dates_.zones_differ ? int16_t{0} : dates_.form.offset,
                                  .fraction_digits = dates_.fraction_digits};
  }
  typing.keeps_distinct = typing.keeps_distinct && dates_.all_iso && !dates_.has_padding;
  return true;
}

ColumnType ColumnSurvey::type_of_typed_values() const {
  if (kinds_ == bit_of(Value::Kind::integer)) {
    return ColumnType::integer;
  }
  const uint32_t numbers = bit_of(Value::Kind::integer) | bit_of(Value::Kind::real);
  return (kinds_ & ~numbers) == 0 ? ColumnType::real : ColumnType::text;
}

Locale ColumnSurvey::locale() const {
  Locale locale;
  const uint64_t filled = cells_ - markers_;
  const bool is_comma = with_comma_.only_so > 0;
  const Numbers& numbers = is_comma ? with_comma_ : with_point_;
  if (is_comma != (with_point_.only_so > 0) && numbers.addresses == 0 &&
      plain_integers_ + numbers.all == filled) {
    locale.decimal_mark = is_comma ? ',' : '.';
  }
  if ((dates_.only_dmy > 0) != (dates_.only_mdy > 0) && is_most(dates_.all, filled)) {
    locale.date_order = dates_.only_dmy > 0 ? DateOrder::dmy : DateOrder::mdy;
  }
  return locale;
}

void ColumnSurvey::conclude_others(Typing& typing, std::string_view column_name) const {
  if (is_most(booleans_, filled())) {
    typing.type = ColumnType::boolean;
    typing.may_have_odd = booleans_ < filled();
    typing.keeps_distinct = false;
    return;
  }
  if (is_most(documents_, filled())) {
    typing.form = ColumnType::json;
  } else if (is_most(clocks_.count(), filled())) {
    typing.form = clocks_.type(column_name).value_or(ColumnType::text);
  }
  typing.depends_on_strictness = typing.form != ColumnType::text;
  if (typing.is_strict && typing.form != ColumnType::text) {
    typing.type = typing.form;
    typing.may_have_odd = typing.form != ColumnType::json;
    typing.keeps_distinct = typing.keeps_distinct && typing.form == ColumnType::json;
  }
}

Typing ColumnSurvey::conclude(std::string_view column_name) const {
  Typing typing{.is_strict = options_.is_strict,
                .keeps_digits = options_.keeps_digits,
                .is_workbook = options_.is_workbook,
                .reads_text_as_numbers = options_.reads_text_as_numbers,
                .keeps_distinct = std::has_single_bit(kinds_)};
  const uint64_t filled = cells_ - markers_;
  if (cells_ == 0) {
    typing.type = ColumnType::empty;
  } else if (kinds_ >= 1U << first_typed_kind) {
    typing.type = type_of_typed_values();
    typing.keeps_distinct = typing.keeps_distinct || (kinds_ & bit_of(Value::Kind::real)) == 0;
  } else if (!conclude_numbers(typing, filled) && !conclude_dates(typing, filled)) {
    conclude_others(typing, column_name);
  }
  const bool has_errors = (kinds_ >> ASSAY_CELL_ERROR & 1U) != 0;
  typing.depends_on_strictness = typing.depends_on_strictness || typing.may_have_odd ||
                                 has_errors || has_seconds_ ||
                                 (options_.is_workbook && clocks_.count() > 0);
  typing.keeps_distinct = typing.keeps_distinct && !has_seconds_;
  typing.remarks_look_alikes = typing.type == ColumnType::text && is_most(look_alikes_, sampled_);
  return typing;
}

} // namespace assay::tables
