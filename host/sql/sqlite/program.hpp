// The program that SQLite compiles a statement to, and what each instruction does with registers.
#pragma once

#include "sql/sqlite/connection.hpp"

namespace assay::sql {

struct Instruction {
  std::string opcode;
  int p1;
  int p2;
  int p3;
  std::string p4;
  int p5;

  bool is_any(std::initializer_list<std::string_view> opcodes) const;
  bool opens_stored_rows() const { return is_any({"OpenRead", "ReopenIdx"}); }
  // The Yield that asks a coroutine for a row says where to go if there is none.
  bool leaves_coroutine() const { return opcode == "Yield" && p2 == 0; }
  // In lower case. Empty unless it calls one.
  std::string function() const;
};

using Program = std::vector<Instruction>;

// Makes ORDER BY sort for itself, where the sort for GROUP BY would serve it unseen.
void show_sorts(Connection& connection);
Program program_of(Connection& connection, std::string_view statement);

// For each instruction, those that may run just before it. Refuses an instruction that it does not
// know, as a later SQLite may have.
std::vector<std::vector<int>> predecessors_in(const Program& program);

// Whether the program goes through all rows of what this instruction opens.
bool is_scanned(const Program& program, const Instruction& opening);

struct Registers {
  int first = 0;
  int count = 0;

  bool has(int number) const { return number >= first && number - first < count; }
};
Registers written_by(const Instruction& step);
// Those that it computes on, if their number is fixed and it is no comparison.
std::vector<int> computed_on_by(const Instruction& step);

} // namespace assay::sql
