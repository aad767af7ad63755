#include "sql/sqlite/program.hpp"

#include "base/text.hpp"

#include <map>

namespace assay::sql {
namespace {

struct Shape {
  const char* reads; // the operands, by number, that name a register
  char writes;
  bool may_jump; // to P2
  bool is_plain = true;
};

const std::map<std::string, Shape>& shapes() {
  static const std::map<std::string, Shape> table = [] {
    const std::vector<std::pair<Shape, const char*>> groups{
        {{"", 0, false},
         "Noop Explain Transaction TableLock OpenRead ReopenIdx OpenEphemeral OpenAutoindex "
         "SorterOpen OpenPseudo OpenDup Close ColumnsUsed NullRow Delete ResetSorter DeferredSeek "
         "FinishSeek SeekHit SeekEnd Affinity RealAffinity ClrSubtype Permutation VOpen Trace "
         "CursorHint ReleaseReg Abortable Expire CollSeq AggFinal Halt Goto Init Jump Gosub Return "
         "InitCoroutine Yield EndCoroutine"},
        {{"", 0, true},
         "Once Rewind Last Sort SorterSort Next Prev SorterNext VNext IfSmaller IfNotOpen "
         "SequenceTest ElseEq SeekScan IfNullRow"},
        {{"", '1', false}, "SoftNull"},
        {{"", '2', false},
         "Integer Int64 Real String String8 Blob Variable Rowid IdxRowid Sequence NewRowid Count "
         "BeginSubrtn VInitIn"},
        {{"", '3', true}, "RowSetRead"},
        {{"12", '3', false},
         "Add Subtract Multiply Divide Remainder Concat BitAnd BitOr ShiftLeft ShiftRight And Or"},
        {{"1", '2', false}, "Not BitNot IsTrue IntCopy"},
        {{"13", '2', false}, "ZeroOrNull OffsetLimit"},
        {{"1", '1', false}, "Cast AddImm"},
        {{"2", 0, false}, "RowSetAdd"},
        {{"13", 0, true}, "Eq Ne Lt Le Gt Ge"},
        {{"1", 0, true}, "If IfNot IfPos IfNotZero DecrJumpZero MustBeInt"},
        {{"3", 0, true}, "SeekRowid NotExists RowSetTest"},
        {{"", 0, true, false},
         "IsNull NotNull IsType Filter VFilter SeekLT SeekLE SeekGE SeekGT IdxLT IdxLE IdxGE IdxGT "
         "Found NotFound NoConflict IfNoHope"}};
    std::map<std::string, Shape> all;
    for (const auto& [shape, names] : groups) {
      for (const std::string& name : split(names, ' ')) {
        all.emplace(name, shape);
      }
    }
    return all;
  }();
  return table;
}

// Where control may go when it comes back through each register.
struct Returns {
  explicit Returns(const Program& program) {
    for (int address = 0; const Instruction& step : program) {
      ++address;
      if (step.opcode == "Gosub") {
        from_subroutine.emplace(step.p1, address);
      } else if (step.opcode == "Integer") {
        // Window functions store a return address by hand.
        from_subroutine.emplace(step.p2, std::min(step.p1, INT32_MAX - 1) + 1);
      } else if (step.opcode == "InitCoroutine") {
        from_yield.emplace(step.p1, step.p3);
      } else if (step.opcode == "Yield") {
        from_yield.emplace(step.p1, address);
        from_end.emplace(step.p1, step.p2);
      }
    }
  }

  std::multimap<int, int> from_subroutine;
  std::multimap<int, int> from_yield;
  std::multimap<int, int> from_end;
};

std::vector<int> targets_of(const Instruction& step, int next, const Returns& returns) {
  const auto through = [&](const std::multimap<int, int>& addresses, int other) {
    std::vector<int> targets{other};
    for (auto [at, end] = addresses.equal_range(step.p1); at != end; ++at) {
      targets.push_back(at->second);
    }
    return targets;
  };
  const std::string& opcode = step.opcode;
  if (opcode == "Halt") {
    return {};
  }
  if (opcode == "Goto" || opcode == "Gosub" || opcode == "Init" || opcode == "InitCoroutine") {
    return {step.p2 != 0 ? step.p2 : next};
  }
  if (opcode == "Jump") {
    return {step.p1, step.p2, step.p3};
  }
  if (opcode == "Return") {
    return through(returns.from_subroutine, step.p3 != 0 ? next : 0);
  }
  if (opcode == "Yield" || opcode == "EndCoroutine") {
    return through(opcode == "Yield" ? returns.from_yield : returns.from_end, 0);
  }
  const auto shape = shapes().find(opcode);
  return {next, shape != shapes().end() && shape->second.may_jump ? step.p2 : 0};
}

} // namespace

Program program_of(Connection& connection, std::string_view statement) {
  Program program;
  for (Statement listing = connection.prepare(fmt::format("EXPLAIN {}", statement));
       listing.step();) {
    const auto operand = [&](int column) { return static_cast<int>(listing.integer(column)); };
    program.push_back(
        {listing.text(1), operand(2), operand(3), operand(4), listing.text(5), operand(6)});
  }
  return program;
}

std::vector<std::vector<size_t>> successors_in(const Program& program) {
  const Returns returns(program);
  std::vector<std::vector<size_t>> all(program.size());
  for (size_t address = 0; address < program.size(); ++address) {
    for (const int target : targets_of(program[address], static_cast<int>(address) + 1, returns)) {
      if (target > 0 && static_cast<size_t>(target) < program.size()) {
        all[address].push_back(static_cast<size_t>(target));
      }
    }
  }
  return all;
}

std::optional<Operands> plain_operands(const Instruction& instruction) {
  const auto found = shapes().find(instruction.opcode);
  if (found == shapes().end() || !found->second.is_plain) {
    return std::nullopt;
  }
  const auto operand = [&](char number) {
    return number == '1' ? instruction.p1 : number == '2' ? instruction.p2 : instruction.p3;
  };
  Operands operands;
  for (const char number : std::string_view(found->second.reads)) {
    operands.read.push_back(operand(number));
  }
  if (found->second.writes != 0) {
    operands.written = operand(found->second.writes);
  }
  return operands;
}

} // namespace assay::sql
