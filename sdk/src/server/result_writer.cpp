#include <assay/server.hpp>

#include <algorithm>
#include <utility>

namespace assay::sdk {
namespace {

using Kind = DataType::Kind;

constexpr size_t most_rows = 2048;
constexpr size_t most_bytes = size_t{1} << 20U;
constexpr int64_t seconds_in_day = 86400;

// Reads a value as the whole number that its type stores.
class Reading {
public:
  Reading(std::string_view text, const DataType& type) : rest_(text), type_(type) {}

  std::optional<Int128> whole() {
    const Int128 number = value();
    return is_sound_ && rest_.empty() && number >= least() && number <= greatest()
               ? std::optional(number)
               : std::nullopt;
  }

private:
  Int128 greatest() const {
    const unsigned bits = type_.width * 8U - (type_.kind == Kind::unsigned_integer ? 0 : 1);
    return static_cast<Int128>((Unsigned128{1} << bits) - 1);
  }
  Int128 least() const { return type_.kind == Kind::unsigned_integer ? 0 : -greatest() - 1; }

  Int128 value() {
    switch (type_.kind) {
    case Kind::boolean:
      if (take("true") || take("t")) {
        return 1;
      }
      is_sound_ = take("false") || take("f");
      return 0;
    case Kind::date:
    case Kind::timestamp:
      return take("infinity") ? greatest() : take("-infinity") ? -greatest() : moment();
    case Kind::time:
    case Kind::duration:
      return take("-") ? -clock() : clock();
    default:
      return take("-") ? -with_fraction(digits()) : with_fraction(digits());
    }
  }

  bool take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    rest_.remove_prefix(is_there ? start.size() : 0);
    return is_there;
  }

  bool is_at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  Int128 times_ten(Int128 number, bool adds_digit) {
    if (number >= power_of_ten(37)) {
      is_sound_ = false;
      number = 0;
    }
    number = number * 10 + (adds_digit ? rest_[0] - '0' : 0);
    rest_.remove_prefix(adds_digit ? 1 : 0);
    return number;
  }

  Int128 digits() {
    is_sound_ = is_sound_ && is_at_digit();
    Int128 number = 0;
    while (is_at_digit()) {
      number = times_ten(number, true);
    }
    return number;
  }

  // A field of a date or time, which follows `mark`.
  int64_t field(std::string_view mark = "") {
    const bool has_mark = take(mark);
    const Int128 number = digits();
    is_sound_ = is_sound_ && has_mark && number <= power_of_ten(15);
    return is_sound_ ? static_cast<int64_t>(number) : 0;
  }

  Int128 with_fraction(Int128 number) {
    const bool has_point = take(".");
    for (unsigned place = 0; place < type_.scale; ++place) {
      number = times_ten(number, has_point && is_at_digit());
    }
    while (has_point && take("0")) {
    }
    return number;
  }

  Int128 clock() {
    const int64_t hours = field();
    const int64_t minutes = field(":");
    return with_fraction((Int128{hours} * 60 + minutes) * 60 + field(":"));
  }

  int64_t zone_seconds() {
    const int64_t sign = take("+") ? 1 : take("-") ? -1 : 0;
    if (sign == 0) {
      take("Z");
      return 0;
    }
    int64_t seconds = field() * 3600;
    for (int64_t unit = 60; unit > 0 && take(":"); unit /= 60) {
      seconds += field() * unit;
    }
    return sign * seconds;
  }

  // The calendar repeats every 400 years, which brings any year within the range of std::chrono.
  int64_t days() {
    const bool is_bc = rest_.ends_with(" BC");
    rest_.remove_suffix(is_bc ? 3 : 0);
    take("+");
    const int64_t written = take("-") ? -field() : field();
    const int64_t year = is_bc ? 1 - written : written;
    const auto month = static_cast<unsigned>(std::min<int64_t>(field("-"), 99));
    const auto day = static_cast<unsigned>(std::min<int64_t>(field("-"), 99));
    const auto date = std::chrono::year(static_cast<int>(year % 400)) / std::chrono::month(month) /
                      std::chrono::day(day);
    is_sound_ = is_sound_ && date.ok();
    return std::chrono::sys_days(date).time_since_epoch().count() + year / 400 * 146097;
  }

  Int128 moment() {
    const Int128 day = days();
    if (type_.kind == Kind::date) {
      return day;
    }
    is_sound_ = (take("T") || take(" ")) && is_sound_;
    const Int128 ticks = clock();
    return (day * seconds_in_day - zone_seconds()) * power_of_ten(type_.scale) + ticks;
  }

  std::string_view rest_;
  const DataType& type_;
  bool is_sound_ = true;
};

template <typename Real> bool append_real(std::string_view text, ValueList& values) {
  Real number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  values.push_back(bytes_of(number));
  return fault == std::errc{} && end == text.end();
}

bool append(std::string_view text, ColumnData& column) {
  const DataType& type = column.type;
  if (type.width == 0) {
    column.values.push_back(text);
    return true;
  }
  if (type.kind == Kind::real) {
    return (type.width == sizeof(float) ? append_real<float> : append_real<double>)(text,
                                                                                    column.values);
  }
  const std::optional<Int128> number = Reading(text, type).whole();
  if (number) {
    column.values.push_back(bytes_of(*number).substr(0, type.width));
  }
  return number.has_value();
}

} // namespace

void detail::yield_columns(std::span<const ServerColumn> columns,
                           const assay_server_column_sink& sink) {
  for (const ServerColumn& column : columns) {
    const ArrowExport lent(std::span(&column.field, 1));
    const assay_server_column plain{sizeof plain, column.flags, lent.schema()->children[0],
                                    text(column.declared_type)};
    proceed_if_ok(sink.accept(sink.state, &plain));
  }
}

void ResultWriter::begin(std::vector<ServerColumn> columns) {
  columns_ = std::move(columns);
  for (const ServerColumn& column : columns_) {
    batch_.push_back({column.field.type});
  }
  detail::yield_columns(columns_, column_sink_);
}

void ResultWriter::add(std::string_view value) {
  ColumnData& column = batch_.at(next_column_);
  if (!append(value, column)) {
    const ServerColumn& described = columns_[next_column_];
    throw ServerError(ASSAY_SERVER_STATEMENT,
                      "the column " + described.field.name +
                          " has a value, such as NaN, that Assay cannot hold as " +
                          described.declared_type +
                          "; cast the column to text, or leave those rows out",
                      ASSAY_SERVER_UNFIT_VALUE);
  }
  column.present.push_back(1);
  bytes_ += value.size();
  ++next_column_;
}

void ResultWriter::add_null() { batch_.at(next_column_++).present.push_back(0); }

void ResultWriter::end_row() {
  if (std::exchange(next_column_, 0) != batch_.size()) {
    throw ServerError(ASSAY_SERVER_CONNECTION, "the server sent a row with too few values");
  }
  if (++rows_ == most_rows || bytes_ >= most_bytes) {
    flush();
  }
}

void ResultWriter::flush() {
  if (rows_ > 0) {
    deliver(row_sink_, 0, rows_sent_, batch_, rows_);
  }
  rows_sent_ += std::exchange(rows_, 0);
  bytes_ = 0;
  for (ColumnData& column : batch_) {
    column.values.clear();
    column.present.clear();
  }
}

} // namespace assay::sdk
