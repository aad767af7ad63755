// What a value may hold. SQLite has no dates, and any column may hold text, so types do not say.
#pragma once

#include "sql/sqlite/trace.hpp"

#include <optional>

namespace assay::sql {

// Starts the names of the functions that give a column with its spans replaced.
constexpr std::string_view spans_function_prefix = "assay__spans_";

namespace sort_of_value {
enum : uint16_t {
  integer = 1U << 0U,
  real = 1U << 1U,
  zero = 1U << 2U,       // the constant, which stands in for numbers of either sort
  fraction = 1U << 3U,   // with a number or numeral that a double holds only roughly
  numeral = 1U << 4U,    // text that spells a number
  date = 1U << 5U,       // ISO, with or without a time
  clock = 1U << 6U,      // 09:30
  period = 1U << 7U,     // 2026-01, 2026-Q1
  loose_date = 1U << 8U, // a date or time that does not sort as one
  blank = 1U << 9U,      // or a marker such as n/a
  words = 1U << 10U,
  some_text = 1U << 11U, // of which no more is known

  number = integer | real | zero,
  moment = date | clock | loose_date,
  no_numeral = moment | period | blank | words,
  text = numeral | no_numeral | some_text,
};
} // namespace sort_of_value

struct Contents {
  uint16_t sorts = 0;     // none if nothing is known
  std::string shape{};    // the longest numeral or date, with 9 for each digit
  bool is_uneven = false; // some have another shape
  bool is_sampled = false;
  std::string column{};                 // that it comes from
  std::optional<std::string> literal{}; // if it is one

  static Contents of(const Value& value);
  void add(const Contents& other);
  bool has(unsigned some) const { return (sorts & some) != 0; }
  bool is_only(unsigned some) const { return has(some) && !has(~(some | sort_of_value::fraction)); }
};

// A table's columns, as the makers of a trace name them.
class Columns {
public:
  // Empty unless the maker is a column.
  virtual std::string name_of(const Trace& trace, Maker maker) const = 0;
  virtual Contents contents_of(const Trace& trace, Maker maker) = 0;

protected:
  ~Columns() = default;
};

// Works out the contents of a trace's values, and asks for no column that it does not need.
class Inference {
public:
  Inference(const Trace& trace, Columns& columns);

  Contents of(const Makers& makers);
  const Contents& of(Maker maker);

private:
  Contents infer(Maker maker);
  Contents of_operand(int address, size_t index);
  Contents of_call(int address);
  Contents of_arithmetic(int address);
  void note_guard(const Use& use);

  const Trace& trace_;
  Columns& columns_;
  std::map<Maker, Contents> known_;
  // The columns whose odd cells the statement tells apart: by typeof, or by comparing with ''.
  std::set<std::string> typed_;
  std::set<std::string> unblanked_;
};

} // namespace assay::sql
