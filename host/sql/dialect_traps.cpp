#include "sql/dialect_traps.hpp"

#include "sql/connection.hpp"
#include "sql/operands.hpp"

#include <algorithm>
#include <array>

namespace assay::sql {
namespace {

// To SQLite any other name means "a number", which makes 2026 of '2026-03-04' and 0 of 'true'.
void check_type(const SqlText& text, TokenRange type) {
  std::string name;
  for (size_t at = type.first; at < type.last && text[at].may_be_name(); ++at) {
    name += text[at].key;
  }
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (name.empty() || (name == "numeric" && type.last == type.first + 1) ||
      (std::ranges::any_of(
           std::array{"int", "char", "clob", "text", "blob", "real", "floa", "doub"}, has) &&
       !has("interval"))) {
    return;
  }
  fail("SQLite has no type {}, so this CAST would quietly give something else; write {}",
       text[type.first].value,
       has("date") || has("time") ? "date(x), datetime(x) or time(x)"
       : has("dec") || has("num") ? "CAST(x AS REAL), or round(x, 2)"
                                  : "CAST(x AS TEXT), CAST(x AS INTEGER) or CAST(x AS REAL)");
}

bool gives_null(const std::string& expression) {
  Connection connection;
  Statement probe = connection.prepare("SELECT " + expression);
  return probe.step() && probe[0].is_null();
}

void check_date_use(const SqlText& text, TokenRange date) {
  if (is_calculated_with(text, date)) {
    fail("a date or time is text, and SQL would calculate with its first number alone; {}",
         date_arithmetic_advice);
  }
}

// Only a column converts what it is compared with.
void check_comparisons(const SqlText& text, TokenRange call) {
  const Token& function = text[call.first];
  if (is_calculated_with(text, call)) {
    return;
  }
  for (const Counterpart& other : comparands(text, call)) {
    const bool is_date = is_any(function, {"date", "datetime"});
    const bool is_number = text[other.at].kind == Token::Kind::number &&
                           !text[other.at - 1].is("|") && !text[other.at + 1].is("|");
    if (is_date && (is_number || day_in(text, other) == Day::miswritten)) {
      fail("{} gives ISO text; {}", function.key, date_literal_advice);
    }
    if (is_number) {
      fail("{0} gives text, which equals no number and comes after all; put the number in quotes, "
           "or write CAST({0}(...) AS INTEGER)",
           function.key);
    }
  }
}

void check_date_arguments(const SqlText& text, size_t call) {
  // A day as a number, which every modifier takes.
  constexpr int any_day = 2451545;
  const size_t date_place = text[call].is("strftime") ? 1 : 0;
  for (size_t place = 0; const auto& [first, last] : text.items_in(call + 1)) {
    if (last == first + 1 && text[first].kind == Token::Kind::string) {
      const std::string literal = quote_text(text[first].value);
      if (place < date_place && gives_null(fmt::format("strftime({}, {})", literal, any_day))) {
        fail("strftime would give NULL for the format {}; it knows %Y %m %d %H %M %S %f %j %w %W "
             "%s and %J",
             literal);
      }
      if (place == date_place && text[first].value.find('/') != std::string::npos) {
        fail("{} would give NULL for {}; write dates as '2026-03-25'", text[call].key, literal);
      }
      if (place > date_place && gives_null(fmt::format("date({}, {})", any_day, literal))) {
        fail("{} would give NULL for the modifier {}; it knows such ones as '+7 days', '-1 month', "
             "'start of month', 'weekday 1' and 'localtime'",
             text[call].key, literal);
      }
    }
    ++place;
  }
}

} // namespace

void check_dialect(const SqlText& text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_any(text[at], {"current_date", "current_timestamp"})) {
      check_date_use(text, {at, at + 1});
    }
    if (text[at].kind != Token::Kind::word || !text[at + 1].is("(")) {
      continue;
    }
    const auto end = [&] { return text.items_in(at + 1).back().last; };
    if (is_any(text[at], {"date", "datetime", "time"})) {
      check_date_use(text, {at, end() + 1});
    }
    if (is_any(text[at], {"date", "datetime", "time", "strftime", "substr", "substring"})) {
      check_comparisons(text, {at, end() + 1});
    }
    if (text[at].is("cast")) {
      check_type(text, {text.find_outer(at + 2, {"as"}) + 1, end()});
    } else if (is_date_function(text[at])) {
      check_date_arguments(text, at);
    }
  }
}

} // namespace assay::sql
