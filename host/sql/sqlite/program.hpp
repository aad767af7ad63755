// The program that SQLite compiles a statement to, and what each instruction does with registers.
#pragma once

#include "sql/sqlite/connection.hpp"

#include <optional>

namespace assay::sql {

struct Instruction {
  std::string opcode;
  int p1;
  int p2;
  int p3;
  std::string p4;
  int p5;

  bool opens_stored_rows() const { return opcode == "OpenRead" || opcode == "ReopenIdx"; }
};

using Program = std::vector<Instruction>;

Program program_of(Connection& connection, std::string_view statement);

// For each instruction, those that may run next.
std::vector<std::vector<size_t>> successors_in(const Program& program);

// The registers of an instruction that works on a fixed number of them.
struct Operands {
  std::vector<int> read;
  std::optional<int> written;
};
// Nothing for any other instruction, and for one that is unknown.
std::optional<Operands> plain_operands(const Instruction& instruction);

} // namespace assay::sql
