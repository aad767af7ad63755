// How a statement uses a name, as far as its tokens tell.
#pragma once

#include "sql/sql_text.hpp"

namespace assay::sql {

bool is_any(const Token& token, std::initializer_list<std::string_view> words);
// Whether it names a function that takes its argument for a number.
bool calculates(const Token& function);
bool is_date_function(const Token& function);
// The name at `at` with its table, and with the calls and brackets that hand its value on.
TokenRange operand_around(const SqlText& text, size_t at);
bool is_calculated_with(const SqlText& text, TokenRange operand);
bool is_comparison(const Token& token);

// The nearest token of what an operand is compared with.
struct Counterpart {
  size_t at;
  std::string sign;    // such as <= or between
  bool starts_a_range; // as in `>= x` and `< x`, where a day means its first moment
};

std::vector<Counterpart> comparands(const SqlText& text, TokenRange operand);

enum class Day : uint8_t { none, iso, miswritten };
// Whether the token is a date without a time, as text or mistakenly as a number.
Day day_in(const SqlText& text, const Counterpart& counterpart);

} // namespace assay::sql
