#include "sql/sqlite/flow.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace assay::sql {
namespace {

constexpr int most_arguments = 127;

// The marks of a register, or of the rows behind a cursor.
struct Marks {
  Mark all{};
  std::map<int, Mark> fields{}; // of a record

  Mark field(int index) const {
    const auto found = fields.find(index);
    return found != fields.end() ? std::max(all, found->second) : all;
  }
  // Of the first `count` fields.
  Mark any(int count = INT32_MAX) const {
    Mark mark = count > 0 ? all : Mark{};
    for (auto at = fields.begin(); at != fields.end() && at->first < count; ++at) {
      mark = std::max(mark, at->second);
    }
    return mark;
  }
  // Returns whether that changed anything.
  bool absorb(const Marks& other) {
    bool grew = other.all > all;
    all = std::max(all, other.all);
    for (const auto& [index, mark] : other.fields) {
      Mark& own = fields[index];
      grew |= mark > own;
      own = std::max(own, mark);
    }
    return grew;
  }
};

// Only the marked ones.
class Registers {
public:
  Marks operator[](int index) const {
    const auto found = marked_.find(index);
    return found != marked_.end() ? found->second : Marks{};
  }
  Mark any(int first, int count = 1) const {
    Mark mark;
    for (auto at = marked_.lower_bound(first); at != marked_.end() && at->first - first < count;
         ++at) {
      mark = std::max(mark, at->second.any());
    }
    return mark;
  }
  void set(int index, Marks marks) {
    if (marks.any()) {
      marked_[index] = std::move(marks);
    } else {
      marked_.erase(index);
    }
  }
  bool absorb(const Registers& other) {
    bool grew = false;
    for (const auto& [index, marks] : other.marked_) {
      grew |= marked_[index].absorb(marks);
    }
    return grew;
  }

private:
  std::map<int, Marks> marked_;
};

struct Cursor {
  Marks rows;
  int key_fields = 0;        // by which its rows are sorted or told apart
  int row_register = 0;      // where a pseudo-cursor's one row is
  std::optional<int> twin{}; // the cursor whose rows it shares
};

int number_in(std::string_view text, size_t offset = 0) {
  return offset < text.size() ? std::atoi(std::string(text.substr(offset)).c_str()) : 0;
}

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

class Tracer {
public:
  Tracer(const Program& program, const Origins& origins)
      : program_(program), origins_(origins), successors_(successors_in(program)),
        before_(program.size()) {
    for (const Instruction& step : program) {
      note_cursor(step);
    }
  }

  Flow run() {
    before_.front().emplace();
    while (std::exchange(grew_, false)) {
      for (size_t address = 0; address < program_.size(); ++address) {
        visit(address);
      }
    }
    return flow_;
  }

private:
  void note_cursor(const Instruction& step) {
    // An automatic index has every column in its key, but only those that are sought count.
    if (is_one_of(step.opcode, {"OpenEphemeral", "SorterOpen"}) && step.p4.starts_with("k(")) {
      cursors_[step.p1].key_fields = std::max(cursors_[step.p1].key_fields, number_in(step.p4, 2));
    } else if (step.opcode == "OpenPseudo") {
      cursors_[step.p1].row_register = step.p2;
    } else if (step.opcode == "OpenDup" && step.p1 != step.p2) {
      cursors_[step.p1].twin = step.p2;
    } else if (step.opcode == "VOpen" && origins_.tables.contains(step.p4)) {
      for (int index = 0; const Mark& mark : origins_.tables.at(step.p4)) {
        cursors_[step.p1].rows.fields[index++] = mark;
      }
    }
  }

  Cursor& cursor(int number) {
    Cursor& named = cursors_[number];
    return named.twin ? cursor(*named.twin) : named;
  }

  Mark column(const Registers& registers, int number, int index) {
    const Cursor& source = cursor(number);
    return std::max(source.rows.field(index), registers[source.row_register].field(index));
  }

  Mark use(Mark mark) {
    flow_.computed_on = std::max(flow_.computed_on, mark);
    return mark;
  }

  // Hiding keys changes neither whether a value is NULL nor its type.
  void use_presence(Mark mark) { use(mark.extent == Mark::Extent::whole ? mark : Mark{}); }

  void visit(size_t address) {
    if (!before_[address]) {
      return;
    }
    Registers registers = *before_[address];
    const Instruction& step = program_[address];
    if (const auto operands = plain_operands(step)) {
      Mark mark;
      for (const int index : operands->read) {
        mark = std::max(mark, use(registers.any(index)));
      }
      if (operands->written) {
        registers.set(*operands->written, {mark});
      }
    } else if (!move(step, registers) && !store(step, registers) && !call(step, registers) &&
               !test(address, registers)) {
      use(registers.any(0, INT32_MAX));
    }
    for (const size_t next : successors_[address]) {
      grew_ |= !before_[next];
      grew_ |= (before_[next] ? *before_[next] : before_[next].emplace()).absorb(registers);
    }
  }

  // This and the next three return whether the instruction is of their kind.
  bool move(const Instruction& step, Registers& registers) {
    const std::string& opcode = step.opcode;
    if (is_one_of(opcode, {"Copy", "SCopy", "Move"})) {
      const int count = opcode == "Move" ? step.p3 : opcode == "Copy" ? step.p3 + 1 : 1;
      for (int offset = 0; offset < count; ++offset) {
        registers.set(step.p2 + offset, registers[step.p1 + offset]);
        if (opcode == "Move") {
          registers.set(step.p1 + offset, {});
        }
      }
    } else if (opcode == "Null") {
      for (int index = step.p2; index <= std::max(step.p2, step.p3); ++index) {
        registers.set(index, {});
      }
    } else if (opcode == "Column" || opcode == "VColumn") {
      registers.set(step.p3, {column(registers, step.p1, step.p2)});
    } else if (opcode == "SorterData" || opcode == "RowData") {
      registers.set(step.p2, cursor(step.p1).rows);
    } else if (opcode == "AggValue") {
      registers.set(step.p3, registers[step.p1]);
    } else {
      return false;
    }
    return true;
  }

  bool store(const Instruction& step, Registers& registers) {
    if (step.opcode == "MakeRecord") {
      Marks record;
      for (int index = 0; index < step.p2; ++index) {
        if (const Mark mark = registers.any(step.p1 + index)) {
          record.fields[index] = mark;
        }
      }
      registers.set(step.p3, std::move(record));
    } else if (is_one_of(step.opcode, {"Insert", "IdxInsert", "SorterInsert"})) {
      Cursor& target = cursor(step.p1);
      use(registers[step.p2].any(target.key_fields));
      grew_ |= target.rows.absorb(registers[step.p2]);
    } else if (step.opcode == "ResultRow") {
      flow_.results.resize(std::max(flow_.results.size(), static_cast<size_t>(step.p2)));
      for (int index = step.p1; Mark & result : flow_.results) {
        result = std::max(result, registers.any(index++));
      }
    } else {
      return false;
    }
    return true;
  }

  bool call(const Instruction& step, Registers& registers) {
    const bool is_aggregate = is_one_of(step.opcode, {"AggStep", "AggInverse"});
    if (!is_aggregate && !is_one_of(step.opcode, {"Function", "PureFunc"})) {
      return false;
    }
    const size_t open = step.p4.rfind('(');
    const std::string name = ascii_lower(step.p4.substr(0, open));
    int count = is_aggregate ? step.p5 : number_in(step.p4, open + 1);
    if (count < 0) {
      const auto known = origins_.argument_counts.find(name);
      count = known != origins_.argument_counts.end() ? known->second : most_arguments;
    }
    if (const auto origin = origins_.functions.find(name); origin != origins_.functions.end()) {
      registers.set(step.p3, {origin->second});
      return true;
    }
    const bool is_blind =
        is_one_of(name, {"count", "typeof"}) ||
        (origins_.json_is_guarded && is_one_of(name, {"json_extract", "->", "->>"}));
    Mark result = is_aggregate ? registers.any(step.p3) : Mark{};
    if (is_blind && count > 0) {
      use_presence(registers.any(step.p2));
      use(registers.any(step.p2 + 1, count - 1));
    } else {
      result = std::max(result, use(registers.any(step.p2, count)));
    }
    registers.set(step.p3, {result});
    return true;
  }

  bool test(size_t address, const Registers& registers) {
    const Instruction& step = program_[address];
    const std::string& opcode = step.opcode;
    if (opcode == "IsNull" || opcode == "NotNull") {
      use_presence(registers.any(step.p1));
    } else if (opcode == "IsType") {
      use_presence(step.p1 < 0 ? registers.any(step.p3) : column(registers, step.p1, step.p3));
    } else if (opcode == "Filter" || opcode == "FilterAdd") {
      use(registers.any(step.p3, number_in(step.p4)));
    } else if (opcode == "IdxDelete") {
      use(std::max(registers.any(step.p2, step.p3), cursor(step.p1).rows.any(step.p3)));
    } else if (is_one_of(opcode, {"SeekLT", "SeekLE", "SeekGE", "SeekGT", "IdxLT", "IdxLE", "IdxGE",
                                  "IdxGT", "Found", "NotFound", "NoConflict", "IfNoHope"})) {
      const int count = number_in(step.p4); // 0 for a whole record in one register
      use(registers.any(step.p3, std::max(count, 1)));
      use(cursor(step.p1).rows.any(count > 0 ? count : INT32_MAX));
    } else if (opcode == "Compare") {
      for (const int offset : compared_offsets(address)) {
        use(std::max(registers.any(step.p1 + offset), registers.any(step.p2 + offset)));
      }
    } else if (opcode == "VFilter") {
      const Instruction& count = program_[address - 1];
      const bool is_known = count.opcode == "Integer" && count.p2 == step.p3 + 1;
      const Mark mark = use(registers.any(step.p3 + 2, is_known ? count.p1 : most_arguments));
      // A table function's rows are made of its arguments; a table's are only chosen by them.
      if (cursor(step.p1).rows.fields.empty()) {
        grew_ |= cursor(step.p1).rows.absorb({mark});
      }
    } else {
      return false;
    }
    return true;
  }

  std::vector<int> compared_offsets(size_t address) const {
    std::vector<int> offsets;
    if (const Instruction& order = program_[address - 1]; order.opcode == "Permutation") {
      for (const std::string& offset : split(order.p4.substr(1), ',')) {
        offsets.push_back(number_in(offset));
      }
      return offsets;
    }
    for (int offset = 0; offset < program_[address].p3; ++offset) {
      offsets.push_back(offset);
    }
    return offsets;
  }

  const Program& program_;
  const Origins& origins_;
  std::vector<std::vector<size_t>> successors_;
  std::vector<std::optional<Registers>> before_; // nothing until an instruction is reached
  std::map<int, Cursor> cursors_;
  Flow flow_;
  bool grew_ = true;
};

} // namespace

Flow trace_flow(const Program& program, const Origins& origins) {
  return Tracer(program, origins).run();
}

} // namespace assay::sql
