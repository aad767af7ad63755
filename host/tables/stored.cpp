#include "tables/stored.hpp"

#include "tables/native.hpp"

namespace assay::tables {
namespace {

using Kind = sdk::DataType::Kind;

assay_cell cell_of(std::string_view text, uint32_t kind) {
  return {text.data(), static_cast<uint32_t>(text.size()), kind};
}

assay_cell kept_cell(const Value& value, std::string& keeper) {
  const assay_cell cell = typed_cell(value);
  return cell_of(keeper = text_of(cell), cell.kind);
}

sdk::Unsigned128 size_of(sdk::Int128 number) {
  return number < 0 ? -static_cast<sdk::Unsigned128>(number) : number;
}

// A double keeps figures below this exactly.
constexpr auto exact_limit = static_cast<sdk::Unsigned128>(sdk::power_of_ten(values::exact_digits));

} // namespace

std::string_view infinity_in(const sdk::DataType& type, std::string_view stored) {
  if (type.kind != Kind::date && (type.kind != Kind::timestamp || type.scale != 6)) {
    return "";
  }
  const sdk::Int128 last = type.kind == Kind::date ? INT32_MAX : INT64_MAX;
  const sdk::Int128 ticks = sdk::whole_number(type, stored);
  return ticks == last ? "infinity" : ticks == -last ? "-infinity" : "";
}

StoredColumn::StoredColumn(const sdk::DataType& type, const Interner& cells,
                           const TypingOptions& options)
    : type_(type), as_written_(options.as_written), typing_{.is_strict = options.is_strict,
                                                            .keeps_digits = options.keeps_digits,
                                                            .keeps_distinct = true} {
  switch (as_written_ ? Kind::text : type.kind) {
  case Kind::boolean:
    typing_.type = ColumnType::boolean;
    break;
  case Kind::integer:
  case Kind::unsigned_integer:
  case Kind::decimal:
    type_figures(cells);
    break;
  case Kind::real:
    typing_.type = ColumnType::real;
    break;
  case Kind::date:
    typing_.type = ColumnType::date;
    break;
  case Kind::timestamp:
    type_timestamps(cells);
    break;
  case Kind::time:
  case Kind::duration:
    typing_.type = type.kind == Kind::time ? ColumnType::time : ColumnType::duration;
    typing_.keeps_distinct = type.scale <= 6;
    break;
  case Kind::json:
    typing_.type = ColumnType::json;
    break;
  default:
    break;
  }
  // A day outside the years 1 to 9999 is an odd cell.
  typing_.depends_on_strictness |= type.kind >= Kind::date && type.kind <= Kind::duration;
}

void StoredColumn::type_figures(const Interner& cells) {
  const bool may_be_wide = type_.kind != Kind::integer;
  for (uint32_t code = 1; may_be_wide && code < cells.size(); ++code) {
    widest_ = std::max(widest_, size_of(sdk::whole_number(type_, text_of(cells.cell(code)))));
  }
  typing_.type = type_.scale == 0 && widest_ <= INT64_MAX ? ColumnType::integer : ColumnType::real;
  if (typing_.type == ColumnType::real && widest_ >= exact_limit) {
    typing_.depends_on_strictness = true;
    typing_.keeps_distinct = typing_.keeps_digits;
  }
}

// All get as many digits of a second as any needs, so that they sort as text.
void StoredColumn::type_timestamps(const Interner& cells) {
  TimeForm form{.zone = type_.is_utc ? 'Z' : '\0'};
  auto step = static_cast<int64_t>(sdk::power_of_ten(type_.scale));
  for (uint32_t code = 1; code < cells.size() && step > 1; ++code) {
    if (!infinity_in(type_, text_of(cells.cell(code))).empty()) {
      continue;
    }
    for (; sdk::load<int64_t>(cells.cell(code).data) % step != 0; step /= 10) {
      ++form.fraction_digits;
    }
  }
  typing_.type = ColumnType::datetime;
  typing_.time_form = form;
}

assay_cell StoredColumn::figure(std::string_view stored, std::string& spelling) const {
  const sdk::Int128 digits = sdk::whole_number(type_, stored);
  if (typing_.type == ColumnType::integer) {
    return kept_cell(Value::of(static_cast<int64_t>(digits)), spelling);
  }
  if (size_of(digits) < exact_limit && type_.scale < powers_of_ten.size()) {
    const auto whole = static_cast<double>(static_cast<int64_t>(digits));
    return kept_cell(Value::of(whole / powers_of_ten[type_.scale]), spelling);
  }
  sdk::spell(type_, stored, spelling);
  if (type_.scale > 0) {
    const size_t last = spelling.find_last_not_of('0');
    spelling.erase(spelling[last] == '.' ? last : last + 1);
  }
  if (!typing_.keeps_digits) {
    return cell_of(spelling, ASSAY_CELL_NUMBER);
  }
  const Value exact = Value::decimal(spelling);
  const auto written = Figure::of(exact);
  return written && written->digit_count <= static_cast<int>(values::exact_digits)
             ? kept_cell(Value::of(exact.real), spelling)
             : typed_cell(exact);
}

assay_cell StoredColumn::readable(const assay_cell& stored, std::string& spelling) const {
  if (stored.kind != stored_kind) {
    return stored;
  }
  const std::string_view bytes = text_of(stored);
  spelling.clear();
  if (typing_.type == ColumnType::boolean) {
    return kept_cell(Value::of(int64_t{bytes[0]}), spelling);
  }
  if (typing_.type == ColumnType::real && type_.kind == Kind::real && type_.width == 8) {
    return kept_cell(Value::of(sdk::real_number(bytes)), spelling);
  }
  if (!as_written_ && type_.kind != Kind::real && typing_.type <= ColumnType::real) {
    return figure(bytes, spelling);
  }
  if (const std::string_view word = infinity_in(type_, bytes); !word.empty()) {
    // The engine has such a value. To all else it is an odd cell.
    return typing_.is_strict ? typed_cell(Value::of(word)) : cell_of(word, ASSAY_CELL_TEXT);
  }
  sdk::spell(type_, bytes, spelling);
  if (typing_.type == ColumnType::real) {
    // A float means its shortest digits.
    double number = sdk::real_number(bytes);
    std::from_chars(spelling.data(), spelling.data() + spelling.size(), number);
    return kept_cell(Value::of(number), spelling);
  }
  if (const std::optional<TimeForm>& form = typing_.time_form) {
    const size_t separator = spelling.find('T');
    const size_t point = separator + std::string_view("Thh:mm:ss").size();
    spelling[separator] = ' ';
    if (type_.is_utc) {
      spelling.pop_back();
    }
    if (form->fraction_digits > 0) {
      spelling.resize(point + 1 + form->fraction_digits, '0');
      spelling[point] = '.';
    }
    spelling += type_.is_utc ? "Z" : "";
  }
  return cell_of(spelling,
                 typing_.type == ColumnType::text ? ASSAY_CELL_TEXT : ASSAY_CELL_DATETIME);
}

void StoredColumn::describe(ColumnInfo& column) const {
  if (typing_.is_strict && typing_.time_form && typing_.time_form->fraction_digits > 6) {
    column.warnings.push_back(
        {.code = "table.rounded",
         .message = "timestamps were cut to microseconds",
         .help = "name the column in the text_columns option to get every digit",
         .column = column.name});
  }
  if (typing_.type != ColumnType::real || type_.kind == Kind::real ||
      (!typing_.keeps_digits && widest_ >= exact_limit)) {
    return;
  }
  column.scale = type_.scale;
  column.precision = std::max(column.scale, 1U);
  while (column.precision < Figure::most_digits &&
         widest_ >= static_cast<sdk::Unsigned128>(sdk::power_of_ten(column.precision))) {
    ++column.precision;
  }
}

} // namespace assay::tables
