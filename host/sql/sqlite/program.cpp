#include "sql/sqlite/program.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <map>

namespace assay::sql {
namespace {

struct Shape {
  const char* reads; // the operands, by number, that name a register to compute on
  char writes;
  bool may_jump; // to P2
};

// Every instruction that a reading statement may have, from SQLite 3.40 to 3.53.
const Shape& shape_of(const Instruction& step) {
  static const std::map<std::string, Shape> shapes = [] {
    const std::vector<std::pair<Shape, const char*>> groups{
        {{"", 0, false},
         "Noop Explain Transaction TableLock OpenRead ReopenIdx OpenEphemeral OpenAutoindex "
         "SorterOpen OpenPseudo OpenDup Close ColumnsUsed NullRow Delete ResetSorter DeferredSeek "
         "FinishSeek SeekHit SeekEnd Affinity RealAffinity TypeCheck ClrSubtype SetSubtype "
         "Permutation VOpen Trace CursorHint ReleaseReg Abortable Expire CollSeq AggFinal Halt "
         "Goto Init Jump Gosub Return InitCoroutine Yield EndCoroutine Insert IdxInsert "
         "SorterInsert IdxDelete ResultRow FilterAdd Compare"},
        {{"", 0, true},
         "Once Rewind Last Sort SorterSort Next Prev SorterNext VNext IfSmaller IfSizeBetween "
         "IfEmpty IfNotOpen SequenceTest ElseEq SeekScan IfNullRow Eq Ne Lt Le Gt Ge IsNull "
         "NotNull IsType Filter VFilter SeekLT SeekLE SeekGE SeekGT IdxLT IdxLE IdxGE IdxGT Found "
         "NotFound NoConflict IfNoHope"},
        {{"", '1', false}, "SoftNull"},
        {{"", '2', false},
         "Null Integer Int64 Real String String8 Blob Variable Rowid IdxRowid Sequence NewRowid "
         "Count BeginSubrtn VInitIn Copy SCopy Move SorterData RowData GetSubtype ZeroOrNull"},
        {{"", '3', false},
         "Column VColumn MakeRecord Function PureFunc AggStep AggInverse AggValue"},
        {{"", '3', true}, "RowSetRead"},
        {{"12", '3', false},
         "Add Subtract Multiply Divide Remainder Concat BitAnd BitOr ShiftLeft ShiftRight And Or"},
        {{"1", '2', false}, "Not BitNot IsTrue IntCopy"},
        {{"13", '2', false}, "OffsetLimit"},
        {{"1", '1', false}, "Cast AddImm"},
        {{"2", 0, false}, "RowSetAdd"},
        {{"1", 0, true}, "If IfNot IfPos IfNotZero DecrJumpZero MustBeInt"},
        {{"3", 0, true}, "SeekRowid NotExists RowSetTest"}};
    std::map<std::string, Shape> all;
    for (const auto& [shape, names] : groups) {
      for (const std::string& name : split(names, ' ')) {
        all.emplace(name, shape);
      }
    }
    return all;
  }();
  const auto found = shapes.find(step.opcode);
  if (found == shapes.end()) {
    refuse_statement(fmt::format("SQLite {} compiles this to the instruction {}, which Assay "
                                 "cannot check; use dialect = \"duckdb\"",
                                 sqlite3_libversion(), step.opcode));
  }
  return found->second;
}

int operand_of(const Instruction& step, char number) {
  return number == '1' ? step.p1 : number == '2' ? step.p2 : step.p3;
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
        into_coroutine.emplace(step.p1, step.p3);
      } else if (step.leaves_coroutine()) {
        into_coroutine.emplace(step.p1, address);
      } else if (step.opcode == "Yield") {
        from_yield.emplace(step.p1, address);
      }
    }
  }

  std::multimap<int, int> from_subroutine;
  std::multimap<int, int> into_coroutine;
  std::multimap<int, int> from_yield;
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
  // A coroutine that ends hands over no row, and its caller goes on from the Yield.
  if (opcode == "Halt" || opcode == "EndCoroutine") {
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
  // What the other side leaves alone is the same when control comes back.
  if (opcode == "Yield") {
    std::vector<int> targets =
        through(step.leaves_coroutine() ? returns.from_yield : returns.into_coroutine, next);
    targets.push_back(step.p2);
    return targets;
  }
  return {next, shape_of(step).may_jump ? step.p2 : 0};
}

} // namespace

bool Instruction::is_any(std::initializer_list<std::string_view> opcodes) const {
  return std::ranges::find(opcodes, opcode) != opcodes.end();
}

std::string Instruction::function() const {
  return is_any({"Function", "PureFunc", "AggStep", "AggInverse"})
             ? ascii_lower(p4.substr(0, p4.rfind('(')))
             : "";
}

void show_sorts(Connection& connection) {
  constexpr unsigned group_by_order = 0x04; // SQLITE_GroupByOrder, in sqliteInt.h
  if (sqlite3_compileoption_used("UNTESTABLE") != 0) {
    fail("this SQLite is built with SQLITE_UNTESTABLE, so Assay cannot check its statements; use "
         "dialect = \"duckdb\"");
  }
  sqlite3_test_control(SQLITE_TESTCTRL_OPTIMIZATIONS, connection.handle(), group_by_order);
}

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

std::vector<std::vector<int>> predecessors_in(const Program& program) {
  const Returns returns(program);
  std::vector<std::vector<int>> all(program.size());
  for (int address = 0; address < std::ssize(program); ++address) {
    for (const int target : targets_of(program[address], address + 1, returns)) {
      if (target > 0 && target < std::ssize(program)) {
        all[target].push_back(address);
      }
    }
  }
  return all;
}

bool is_scanned(const Program& program, const Instruction& opening) {
  return std::ranges::any_of(program, [&](const Instruction& step) {
    return step.p1 == opening.p1 && step.is_any({"Rewind", "Last"});
  });
}

Registers written_by(const Instruction& step) {
  const char writes = shape_of(step).writes;
  const int count = step.opcode == "Move"   ? step.p3
                    : step.opcode == "Copy" ? step.p3 + 1
                    : step.opcode == "Null" ? std::max(step.p3 - step.p2, 0) + 1
                                            : 1;
  return {operand_of(step, writes), writes != 0 ? count : 0};
}

std::vector<int> computed_on_by(const Instruction& step) {
  std::vector<int> registers;
  for (const char number : std::string_view(shape_of(step).reads)) {
    registers.push_back(operand_of(step, number));
  }
  return registers;
}

} // namespace assay::sql
