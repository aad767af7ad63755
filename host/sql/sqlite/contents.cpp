#include "sql/sqlite/contents.hpp"

#include "base/text.hpp"

#include <assay/values/ascii.hpp>
#include <assay/values/dates.hpp>
#include <assay/values/words.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace assay::sql {
namespace {

using namespace sort_of_value;

constexpr size_t day_size = std::string_view("2026-03-25").size();

// A time's offset keeps its digits, as times at two offsets do not compare as text.
std::string shape_of(std::string_view written) {
  std::string shape(written);
  const size_t offset = std::min(shape.find_first_of("+-", day_size), shape.size());
  std::replace_if(shape.data(), shape.data() + offset, values::is_digit, '9');
  return shape;
}

uint16_t roughness(double figure) {
  constexpr double finest_exact_part = 1024;
  return std::trunc(figure * finest_exact_part) == figure * finest_exact_part ? 0 : fraction;
}

Contents of_text(std::string_view written) {
  constexpr size_t longest_figure = 40;
  if (values::is_missing_marker(written)) {
    return {blank};
  }
  if (written.size() > longest_figure || std::ranges::none_of(written, values::is_digit)) {
    return {words};
  }
  const std::string shape = shape_of(written);
  const std::string_view digits = trim(written.substr(written.starts_with('+') ? 1 : 0));
  if (double figure = 0;
      std::from_chars(digits.begin(), digits.end(), figure).ptr == digits.end()) {
    return {static_cast<uint16_t>(numeral | (shape.find('.') != shape.npos ? fraction : 0)), shape,
            figure < 0};
  }
  if (shape.starts_with("9999-99-99") &&
      (shape.size() == day_size || shape.compare(day_size + 1, 3, "99:") == 0)) {
    return {date, shape};
  }
  if (shape.starts_with("99:99") && shape.find_first_not_of("9:.") == shape.npos) {
    return {clock};
  }
  if (values::WrittenDate::read(written) ||
      values::loose_moment_in(written) == values::LooseMoment::sorts_wrong) {
    return {loose_date};
  }
  return shape == "9999-99" || shape == "9999-Q9" || shape == "9999-W99" ? Contents{period, shape}
                                                                         : Contents{words};
}

// What strftime gives for this format, on some day.
Contents of_format(std::string_view format) {
  static const std::map<char, std::string> examples{
      {'Y', "2026"},     {'G', "2026"}, {'s', "1790000000"}, {'J', "2461000.5"},  {'j', "300"},
      {'w', "1"},        {'u', "1"},    {'f', "10.125"},     {'F', "2026-10-25"}, {'R', "10:10"},
      {'T', "10:10:10"}, {'d', "25"},   {'p', "AM"},         {'P', "am"}};
  std::string example;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%' || at + 1 == format.size()) {
      example += format[at];
    } else {
      const auto found = examples.find(format[++at]);
      example += found != examples.end() ? found->second : "10";
    }
  }
  return of_text(example);
}

Contents as_text(Contents contents) {
  if (contents.has(number)) {
    contents.sorts = (contents.sorts & ~number) | numeral;
    contents.is_uneven = true;
  }
  contents.sorts = contents.sorts != 0 ? contents.sorts : uint16_t{some_text};
  contents.literal.reset();
  return contents;
}

// The numbers that SQLite calculates with.
Contents as_number(const Contents& contents) {
  const bool is_whole = contents.has(numeral) && !contents.has(fraction);
  return {.sorts =
              static_cast<uint16_t>((contents.sorts & (number | fraction)) |
                                    (is_whole ? integer : 0) | (contents.has(fraction) ? real : 0)),
          .is_sampled = contents.is_sampled};
}

} // namespace

Contents Contents::of(const Value& value) {
  if (value.is_number()) {
    return {static_cast<uint16_t>(
        value.kind == Value::Kind::integer ? unsigned{integer} : real | roughness(value.real))};
  }
  return value.kind == Value::Kind::text ? of_text(value.text) : Contents{};
}

void Contents::add(const Contents& other) {
  literal = sorts == 0 ? other.literal : std::nullopt;
  column = column.empty() || (!has(text) && other.has(text) && !other.column.empty()) ? other.column
                                                                                      : column;
  sorts |= other.sorts;
  is_sampled = is_sampled || other.is_sampled;
  is_uneven = is_uneven || other.is_uneven ||
              (!shape.empty() && !other.shape.empty() && shape != other.shape);
  if (other.shape.size() > shape.size()) {
    shape = other.shape;
  }
}

Inference::Inference(const Trace& trace, Columns& columns) : trace_(trace), columns_(columns) {
  for (const auto& [address, use] : trace.uses) {
    note_guard(use);
  }
}

void Inference::note_guard(const Use& use) {
  const auto is_blank = [&](const Maker& maker) {
    const Instruction& step = trace_.program[maker.address];
    return step.opcode == "String8" && values::is_missing_marker(step.p4);
  };
  const std::string function = trace_.program[use.address].function();
  const bool meets_blank = (use.compares() || function == "nullif") &&
                           std::ranges::any_of(use.operands, [&](const Makers& operand) {
                             return std::ranges::any_of(operand, is_blank);
                           });
  if (!meets_blank && function != "typeof") {
    return;
  }
  for (const Makers& operand : use.operands) {
    for (const Maker& maker : operand) {
      (meets_blank ? unblanked_ : typed_).insert(columns_.name_of(trace_, maker));
    }
  }
}

Contents Inference::of(const Makers& makers) {
  Contents all;
  for (const Maker& maker : makers) {
    all.add(of(maker));
  }
  return all;
}

const Contents& Inference::of(Maker maker) {
  // A value that is made from itself, as in a recursive query, meets the empty entry.
  const auto [entry, is_new] = known_.try_emplace(maker);
  if (is_new) {
    entry->second = infer(maker);
  }
  return entry->second;
}

Contents Inference::of_operand(int address, size_t index) {
  const std::vector<Makers>& operands = trace_.operands_at(address);
  return index < operands.size() ? of(operands[index]) : Contents{};
}

Contents Inference::infer(Maker maker) {
  const Instruction& step = trace_.program[maker.address];
  Contents contents;
  if (maker.column >= 0) {
    contents = columns_.contents_of(trace_, maker);
    contents.column = columns_.name_of(trace_, maker);
    if (typed_.contains(contents.column) && contents.has(number | date)) {
      contents.sorts &= contents.has(number) ? ~text : date;
    }
    contents.sorts &= unblanked_.contains(contents.column) ? ~blank : ~0;
  } else if (step.opcode == "String8") {
    contents = of_text(step.p4);
    contents.literal = step.p4;
  } else if (step.opcode == "Real") {
    contents = Contents::of(Value::of(std::strtod(step.p4.c_str(), nullptr)));
    contents.literal = step.p4;
  } else if (step.is_any({"Integer", "Int64"})) {
    contents.literal = step.opcode == "Int64" ? step.p4 : std::to_string(step.p1);
    contents.sorts = contents.literal == "0" ? zero : integer;
    contents.shape = shape_of(*contents.literal);
  } else if (step.is_any({"Rowid", "IdxRowid", "Count", "ZeroOrNull", "Not", "And", "Or"})) {
    contents.sorts = integer;
  } else if (step.is_any({"Add", "Subtract", "Multiply", "Divide", "Remainder"})) {
    contents = of_arithmetic(maker.address);
  } else if (step.opcode == "Concat") {
    contents.sorts = some_text;
  } else if (step.opcode == "Cast" && step.p2 == 'B') {
    contents = as_text(of_operand(maker.address, 0));
  } else if (step.opcode == "Cast" && step.p2 != 'A') {
    const uint16_t sorts = step.p2 == 'D' ? 0 : as_number(of_operand(maker.address, 0)).sorts;
    contents.sorts = step.p2 == 'D'   ? unsigned{integer}
                     : step.p2 == 'E' ? real | (sorts & fraction)
                                      : sorts;
  } else if (!step.function().empty()) {
    contents = of_call(maker.address);
  }
  return contents;
}

Contents Inference::of_arithmetic(int address) {
  const Contents left = of_operand(address, 0);
  const Contents right = of_operand(address, 1);
  const uint16_t either = as_number(left).sorts | as_number(right).sorts;
  const bool is_whole = as_number(left).has(integer | zero) && as_number(right).has(integer | zero);
  const uint16_t sorts = (either & (real | fraction)) | (is_whole ? integer : 0);
  return {.sorts = sorts, .is_sampled = left.is_sampled || right.is_sampled};
}

Contents Inference::of_call(int address) {
  static const std::map<std::string, Contents> fixed = [] {
    const std::vector<std::pair<Contents, const char*>> groups{
        {{integer},
         "count length instr unicode sign unixepoch row_number rank dense_rank ntile "
         "json_array_length like glob regexp"},
        {{real},
         "avg julianday median percentile percentile_cont stddev stdev variance sqrt pow "
         "power ln log exp"},
        {{real | fraction}, "round"},
        {{date, "9999-99-99"}, "date current_date"},
        {{date, "9999-99-99 99:99:99"}, "datetime current_timestamp"},
        {{clock}, "time current_time"},
        {{some_text}, "substr substring replace printf format concat concat_ws hex quote char"}};
    std::map<std::string, Contents> all;
    for (const auto& [contents, names] : groups) {
      for (const std::string& name : split(names, ' ')) {
        all.emplace(name, contents);
      }
    }
    return all;
  }();
  const std::string name = trace_.program[address].function();
  if (const auto found = fixed.find(name); found != fixed.end()) {
    return found->second;
  }
  if (name == "strftime") {
    const auto format = of_operand(address, 0).literal;
    return format ? of_format(*format) : Contents{some_text};
  }
  if (contains({"trim", "ltrim", "rtrim", "lower", "upper"}, name)) {
    return as_text(of_operand(address, 0));
  }
  if (name == "sum" || name == "total" || name == "abs") {
    Contents sum = as_number(of_operand(address, 0));
    const bool is_real = name == "total" || (name == "sum" && sum.has(real));
    sum.sorts = is_real ? real | (sum.sorts & fraction) : sum.sorts;
    return sum;
  }
  const bool passes_along = name.starts_with(spans_function_prefix) ||
                            contains({"min", "max", "nullif", "first_value", "last_value"}, name);
  return passes_along ? of_operand(address, 0) : Contents{};
}

} // namespace assay::sql
