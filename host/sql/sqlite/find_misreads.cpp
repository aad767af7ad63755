// The misreads that a program shows before it runs.
#include "base/text.hpp"
#include "sql/sqlite/misreads.hpp"
#include "sql/sqlite/strict_functions.hpp"

#include <algorithm>
#include <cmath>

namespace assay::sql {
namespace {

using namespace sort_of_value;
using Kind = Use::Kind;
using Conversion = Use::Conversion;

constexpr const char* cast_advice =
    "write CAST(x AS REAL) if it spells numbers, or keep only numbers with "
    "typeof(x) IN ('integer', 'real')";
constexpr const char* date_advice = "compare it with a date in quotes, such as '2026-03-25'";

std::string subject(const Contents& contents) {
  return contents.column.empty() ? "a value" : fmt::format("`{}`", contents.column);
}

Kind mirrored(Kind kind) {
  static const std::map<Kind, Kind> mirrors{{Kind::less, Kind::greater},
                                            {Kind::greater, Kind::less},
                                            {Kind::at_most, Kind::at_least},
                                            {Kind::at_least, Kind::at_most}};
  return mirrors.contains(kind) ? mirrors.at(kind) : kind;
}

class Finder {
public:
  Finder(const Trace& trace, Columns& columns, Misreads& misreads)
      : trace_(trace), columns_(columns), values_(trace, columns), misreads_(misreads) {
    for (const auto& [address, use] : trace.uses) {
      for (const Makers& operand : use.operands) {
        for (const Maker& maker : operand) {
          users_.emplace(maker.address, &use);
        }
      }
    }
  }

  void check(const Use& use, bool has_order) {
    const Instruction& step = at(use.address);
    if (use.kind == Kind::equal && use.conversion == Conversion::none &&
        step.is_any({"IdxDelete", "Found", "NotFound"})) {
      Makers both = use.operands[0];
      both.insert(use.operands[1].begin(), use.operands[1].end());
      if (check_twins(both)) {
        return;
      }
    }
    if (use.compares()) {
      check_comparison(use, use.kind, use.operands[0], use.operands[1]);
      check_comparison(use, mirrored(use.kind), use.operands[1], use.operands[0]);
    } else if (use.kind == Kind::sorting || use.kind == Kind::grouping) {
      if (use.kind == Kind::sorting && has_order) {
        check_order(use.operands[0], "ORDER BY");
      }
      check_twins(use.operands[0]);
    } else if (step.is_any({"Add", "Subtract", "Multiply", "Divide", "Remainder"})) {
      check_figure(use.operands[0]);
      check_figure(use.operands[1]);
      if (step.opcode == "Divide") {
        check_division(use);
      }
    } else if (step.opcode == "Cast" && step.p2 == 'C' && values_.of(use.operands[0]).has(moment)) {
      check_figure(use.operands[0]);
    } else if (!step.function().empty() && !use.operands.empty()) {
      check_call(step.function(), use);
    }
  }

  // For an ORDER BY that needs no sort.
  void check_index_order() {
    for (int address = 0; const Instruction& step : trace_.program) {
      if (step.opens_stored_rows() && step.p4.starts_with("k(") &&
          is_scanned(trace_.program, step)) {
        check_order({{address, 0}}, "ORDER BY");
      }
      ++address;
    }
  }

private:
  const Instruction& at(int address) const { return trace_.program[address]; }

  // What a sample shows may have a reason that the statement knows; a type leaves no doubt.
  void name(const Contents& about, const char* code, const std::string& message, const char* help,
            bool is_certain = false) {
    const bool is_blank = about.has(blank) && about.is_only(number | blank);
    tables::Warning warning{is_blank ? "sql.blank-text" : code, message,
                            is_blank ? "write nullif(x, '') to make NULL of empty text" : help, 1,
                            about.column};
    if (is_certain && !about.is_sampled) {
      misreads_.stop(std::move(warning));
    } else {
      misreads_.warn(std::move(warning));
    }
  }

  bool has_user(int address, const std::function<bool(const Use&)>& test) const {
    const auto [first, last] = users_.equal_range(address);
    return std::any_of(first, last, [&](const auto& user) { return test(*user.second); });
  }

  void check_call(const std::string& function, const Use& use) {
    const auto note_columns = [&](const Makers& makers, std::set<std::string>& names) {
      for (const Maker& maker : makers) {
        names.insert(columns_.name_of(trace_, maker));
      }
      names.erase("");
    };
    Misreads::Calls& calls = misreads_.calls;
    if (contains({"sum", "avg", "total"}, function)) {
      note_columns(use.operands[0], calls.summed);
    } else if (function == "min" || function == "max") {
      check_order(use.operands[0], function);
    } else if (contains({"abs", "round"}, function)) {
      check_figure(use.operands[0]);
    } else if (const size_t place = function == "strftime" ? 1 : 0;
               is_date_function(function) && place < use.operands.size() &&
               std::ranges::any_of(use.operands[place], [&](const Maker& maker) {
                 return at(maker.address).opcode != "String8";
               })) {
      note_columns(use.operands[place], calls.dated);
      calls.is_tested[use.operands[place]] |= is_tested_for_null(use.address);
    }
  }

  // SQLite adds tests of its own: before it seeks a key, and to give a comparison's value.
  bool is_tested_for_null(int address) const {
    constexpr int null_equals_null = 0x80;
    return !has_user(address, [&](const Use& use) {
      return use.compares() && !at(use.address).is_any({"Eq", "Ne", "Lt", "Le", "Gt", "Ge"});
    }) && has_user(address, [&](const Use& use) {
      const Instruction& step = at(use.address);
      return step.is_any({"IsNull", "NotNull"}) || contains({"count", "typeof"}, step.function()) ||
             (use.compares() && (step.p5 & null_equals_null) != 0);
    });
  }

  void check_figure(const Makers& operand) {
    const Contents value = values_.of(operand);
    if (value.has(moment)) {
      name(value, "sql.date-arithmetic",
           subject(value) + " holds dates or times, and SQLite calculates with their first number",
           "write julianday(a) - julianday(b) for days between, or date(x, '+7 days') to move one",
           value.is_only(date | clock));
    } else if (value.has(no_numeral)) {
      name(value, "sql.text-as-number",
           subject(value) + " holds text, and SQLite calculates with its first digits, or with 0",
           cast_advice);
    }
  }

  // Buckets such as year / 10 * 10 and (month + 2) / 3 mean to drop the rest.
  bool means_whole_quotient(const Use& use, const Contents& divisor) {
    const auto has_constant = [&](const std::vector<Makers>& operands, const auto& test) {
      return std::ranges::any_of(operands, [&](const Makers& operand) {
        const auto literal = values_.of(operand).literal;
        return literal && test(*literal);
      });
    };
    const auto is_shifted = [&](const Maker& maker) {
      return at(maker.address).is_any({"Add", "Subtract"}) &&
             has_constant(trace_.operands_at(maker.address), [](const auto&) { return true; });
    };
    const auto wants_whole = [&](const Use& user) {
      const Instruction& step = at(user.address);
      return step.is_any({"MustBeInt", "Remainder"}) || (step.opcode == "Cast" && step.p2 == 'D') ||
             contains({"floor", "trunc", "substr"}, step.function()) ||
             is_date_function(step.function()) ||
             (step.opcode == "Multiply" &&
              has_constant(user.operands, [&](const auto& by) { return by == divisor.literal; }));
    };
    return (divisor.literal && std::ranges::any_of(use.operands[1], is_shifted)) ||
           has_user(use.address, wants_whole);
  }

  void check_division(const Use& use) {
    const auto is_whole = [](const Contents& value) {
      return value.has(integer) || (value.has(numeral) && !value.has(fraction));
    };
    const Contents divisor = values_.of(use.operands[0]);
    const Contents dividend = values_.of(use.operands[1]);
    if (is_whole(divisor) && is_whole(dividend) &&
        !(divisor.literal && dividend.literal &&
          std::fmod(std::stod(*dividend.literal), std::stod(*divisor.literal)) == 0) &&
        !means_whole_quotient(use, divisor)) {
      name(dividend, "sql.integer-division",
           "a whole number is divided by a whole number, and SQLite drops the rest: 1 / 5 is 0",
           "write 1.0 * a / b, or CAST(a / b AS INTEGER) to drop the remainder on purpose");
    }
  }

  void check_order(const Makers& key, const std::string& by) {
    for (const Maker& maker : key) {
      const Contents& value = values_.of(maker);
      if (value.has(number) && value.has(text)) {
        name(value, "sql.text-as-number",
             fmt::format("{} holds numbers and text, and {} puts all text after the numbers",
                         subject(value), by),
             cast_advice);
      } else if (value.has(numeral) && value.is_only(numeral | blank) && value.is_uneven) {
        name(
            value, "sql.text-as-number",
            fmt::format("{} holds numbers as text, and {} puts '9' after '10'", subject(value), by),
            "write CAST(x AS REAL)");
      } else if (value.has(loose_date) && !value.has(words) && !value.literal) {
        name_loose_dates(value);
      }
    }
  }

  void name_loose_dates(const Contents& value) {
    name(value, "sql.text-as-number",
         subject(value) + " holds dates or times that are not ISO 8601, so they sort as text",
         "rebuild them as 2026-03-25 or 09:30 with substr, or set date_order for a file");
  }

  // Returns whether it named them.
  bool check_twins(const Makers& key) {
    if (const Contents value = key.size() > 1 ? values_.of(key) : Contents{};
        value.has(number) && value.has(numeral) && !value.column.empty()) {
      name(value, "table.mixed-types",
           subject(value) + " is text in one place and a number in another, so '7' and 7 differ",
           "CAST both alike, or name it in the text_columns option");
      return true;
    }
    return false;
  }

  // Runs once with each operand on the left.
  void check_comparison(const Use& use, Kind kind, const Makers& first, const Makers& second) {
    const Contents left = values_.of(first);
    const Contents right = values_.of(second);
    if ((left.literal && left.has(blank)) || (right.literal && right.has(blank))) {
      return;
    }
    Conversion conversion = use.conversion;
    if (conversion == Conversion::as_indexed) {
      conversion =
          values_.of(use.operands[0]).has(numeral) ? Conversion::to_text : Conversion::to_number;
    }
    if (left.is_only(date) && right.has(loose_date) && right.literal) {
      name(left, "sql.mixed-comparison",
           subject(left) + " holds ISO dates, and is compared with "
                           "a date that is written otherwise",
           date_advice, true);
    } else if (left.has(date | period) && right.has(date | period)) {
      check_time_forms(kind, left, right);
    } else if (right.has(number) || (right.has(numeral) && conversion == Conversion::to_number)) {
      check_against_number(kind, conversion, left, right);
    }
    if (kind != Kind::equal && !left.literal) {
      check_text_order(conversion, left, right);
    }
    check_rounding(kind, first);
  }

  void check_against_number(Kind kind, Conversion conversion, const Contents& left,
                            const Contents& right) {
    const bool is_order = kind != Kind::equal;
    // As text, a year comes before all of its dates.
    const bool starts_at_year = conversion == Conversion::to_text && right.shape == "9999" &&
                                (kind == Kind::less || kind == Kind::at_least);
    const unsigned unconverted = conversion == Conversion::none ? text : no_numeral;
    if (left.literal && contains({"true", "false"}, ascii_lower(*left.literal)) &&
        right.is_only(number)) {
      name(right, "table.quoted-boolean", "true and false are 1 and 0, which equal no text",
           "write true or false without quotes");
    } else if (left.has(date) && left.is_only(date | blank)) {
      if (!starts_at_year) {
        name(left, "sql.mixed-comparison",
             subject(left) + " holds dates as text, and is compared with a number", date_advice,
             right.literal || right.column.empty());
      }
    } else if (left.is_only(text) && left.has(unconverted) && conversion != Conversion::to_text &&
               right.is_only(number) && (is_order || conversion == Conversion::none)) {
      name(left, "sql.mixed-comparison",
           subject(left) + " is text, which equals no number and sorts after every number",
           "put both in quotes or neither, or write CAST(x AS INTEGER)",
           left.column.empty() && !left.literal && right.literal);
    } else if (is_order && left.has(no_numeral) && !left.literal && right.has(number) &&
               !(starts_at_year && left.has(period))) {
      name(left, "sql.text-as-number",
           subject(left) + " holds text that is no number, and is ordered against a number",
           cast_advice);
    }
  }

  void check_text_order(Conversion conversion, const Contents& left, const Contents& right) {
    const bool meets_numeral =
        right.has(conversion == Conversion::to_text ? numeral | number : numeral);
    if (conversion != Conversion::to_number && left.has(numeral) && meets_numeral &&
        (!left.has(words) || right.has(number)) &&
        (left.is_uneven || right.is_uneven || left.shape != right.shape)) {
      name(left, "sql.text-as-number",
           subject(left) + " holds numbers as text, so '9' comes after '10'",
           "write CAST(x AS REAL), and numbers without quotes");
    } else if (left.has(loose_date) && right.has(moment)) {
      name_loose_dates(left);
    }
  }

  // A date comes before every time of its day, so it can start a range of times but not end one.
  void check_time_forms(Kind kind, const Contents& left, const Contents& right) {
    const bool is_day = right.shape.find(':') == std::string::npos;
    if (left.shape.size() < right.shape.size() || left.shape == right.shape) {
      return;
    }
    if (!left.shape.starts_with(right.shape)) {
      if (!is_day && (left.shape.compare(0, 11, right.shape, 0, 11) != 0 ||
                      right.shape.find_first_of("Z+-", 11) != std::string::npos)) {
        name(left.column.empty() ? right : left, "table.time-form",
             "times that are written in two ways are compared as text",
             "write them alike, or compare julianday(x) with julianday(y)");
      }
      return;
    }
    // A time that the statement gives ties with a date only at midnight.
    const bool may_tie = !left.column.empty() || right.has(period) ||
                         (left.literal && left.literal->find("00:00", 11) == 11);
    const bool is_tie_lost = kind == Kind::equal || (is_day && kind == Kind::at_most) ||
                             (is_day && left.column.empty() && kind == Kind::greater) ||
                             (right.has(period) && (kind == Kind::greater || !right.literal));
    if (may_tie && is_tie_lost) {
      name(left.column.empty() ? right : left, "table.time-form",
           "times are compared with a bare date, or dates with a bare month, so the last day or "
           "month is left out",
           "compare date(x) with it, or write x < the next day");
    }
  }

  // 0.06 + 0.01 is a little less than 0.07.
  void check_rounding(Kind kind, const Makers& operand) {
    for (const Maker& maker : operand) {
      const Instruction& step = at(maker.address);
      if (!step.is_any({"Add", "Subtract", "Multiply"}) || !values_.of(maker).has(fraction)) {
        continue;
      }
      const auto first = values_.of(trace_.operands_at(maker.address)[1]).literal;
      const auto second = values_.of(trace_.operands_at(maker.address)[0]).literal;
      bool is_rough = kind == Kind::equal;
      if (first && second) {
        const double left = std::strtod(first->c_str(), nullptr);
        const double right = std::strtod(second->c_str(), nullptr);
        const double result = step.opcode == "Multiply" ? left * right
                              : step.opcode == "Add"    ? left + right
                                                        : left - right;
        is_rough = std::stod(fmt::format("{:.15g}", result)) != result;
      }
      if (is_rough) {
        name({}, "sql.float-comparison",
             "a figure that is calculated from decimals is compared, and in SQLite it is off in "
             "its last digits: 1.10 * 3 is not 3.30",
             "compare round(x, 2), or use dialect = \"duckdb\", whose decimals are exact");
      }
    }
  }

  const Trace& trace_;
  Columns& columns_;
  Inference values_;
  Misreads& misreads_;
  std::multimap<int, const Use*> users_; // by the address that makes an operand
};

} // namespace

void find_misreads(const Trace& trace, Columns& columns, bool has_order, Misreads& misreads) {
  Finder finder(trace, columns, misreads);
  for (const auto& [address, use] : trace.uses) {
    finder.check(use, has_order);
  }
  if (has_order && std::ranges::none_of(trace.uses, [](const auto& use) {
        return use.second.kind == Kind::sorting;
      })) {
    finder.check_index_order();
  }
}

} // namespace assay::sql
