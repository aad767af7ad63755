// Where each value of a program comes from, and what is done with it. A statement's text can hide
// a use of a column behind aliases, views and subqueries; its program cannot.
#pragma once

#include "sql/sqlite/program.hpp"

#include <map>
#include <set>

namespace assay::sql {

// The instruction that makes a value. That of a table's column is the one that opens the table.
struct Maker {
  int address;
  int column = -1;

  auto operator<=>(const Maker&) const = default;
};

// All that may have made a value, however it was then copied, stored or sorted.
using Makers = std::set<Maker>;

struct Use {
  enum class Kind : uint8_t {
    computing, // by an operator or a function
    presence,  // a test for NULL
    grouping,  // as a key that tells rows apart
    sorting,
    // Of the first operand with the second, or the negation of that.
    equal,
    less,
    at_most,
    greater,
    at_least,
  };
  // SQLite's affinity: what a comparison converts its operands to, where it can.
  enum class Conversion : uint8_t { none, to_text, to_number, as_indexed };

  Kind kind;
  int address; // for a table function's arguments, that of its opening
  std::vector<Makers> operands;
  Conversion conversion = Conversion::none;

  bool compares() const { return kind >= Kind::equal; }
};

struct Trace {
  Program program;
  std::multimap<int, Use> uses{}; // by address
  std::vector<Makers> results{};

  // The operands of the operator or function at this address.
  const std::vector<Makers>& operands_at(int address) const;
};

// `argument_counts` has the most arguments that each function is given, which a program leaves out
// where that may vary.
Trace trace_program(Program program, const std::map<std::string, int>& argument_counts);

} // namespace assay::sql
