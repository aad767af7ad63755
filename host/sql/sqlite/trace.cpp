#include "sql/sqlite/trace.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace assay::sql {
namespace {

using Kind = Use::Kind;

constexpr int most_arguments = 127;
constexpr size_t deepest_record = 3;

int number_in(std::string_view text, size_t offset = 0) {
  return offset < text.size() ? std::atoi(std::string(text.substr(offset)).c_str()) : 0;
}

Use::Conversion conversion_for(int affinity) {
  return affinity == 'B'                      ? Use::Conversion::to_text
         : affinity >= 'C' && affinity <= 'F' ? Use::Conversion::to_number
                                              : Use::Conversion::none;
}

struct Cursor {
  std::vector<int> openings{}; // of a table or an index
  std::vector<int> inserts{};
  int key_fields = 0;   // by which its rows are sorted or told apart
  int row_register = 0; // where a pseudo-cursor's one row is
  bool sorts = false;   // for ORDER BY
};

class Tracer {
public:
  Tracer(Trace& trace, const std::map<std::string, int>& argument_counts)
      : trace_(trace), program_(trace.program), argument_counts_(argument_counts),
        predecessors_(predecessors_in(program_)), visits_(program_.size()) {
    for (const Instruction& step : program_) {
      if (step.opcode == "OpenDup" && step.p1 != step.p2) {
        twins_[step.p1] = step.p2;
      }
    }
    for (int address = 0; address < std::ssize(program_); ++address) {
      const Registers written = written_.emplace_back(written_by(program_[address]));
      for (int offset = 0; offset < written.count; ++offset) {
        writers_[written.first + offset].push_back(address);
      }
      note_layout(address);
    }
  }

  void run() {
    for (int address = 0; address < std::ssize(program_); ++address) {
      note_uses(address);
    }
  }

private:
  // The way to a value within records that hold records, outermost last. Empty for all of it.
  using Fields = std::vector<int>;
  // A part of what is in a register before an instruction.
  using Place = std::tuple<int, int, Fields>;

  const Instruction& at(int address) const {
    return program_[std::clamp<ptrdiff_t>(address, 0, std::ssize(program_) - 1)];
  }
  Cursor& cursor(int number) {
    return twins_.contains(number) ? cursor(twins_[number]) : cursors_[number];
  }

  void note_layout(int address) {
    const Instruction& step = at(address);
    // An automatic index has every column in its key, but only those that are sought count.
    if (step.is_any({"OpenEphemeral", "SorterOpen"}) && step.p4.starts_with("k(")) {
      cursor(step.p1).key_fields = std::max(cursor(step.p1).key_fields, number_in(step.p4, 2));
    } else if (step.opcode == "InitCoroutine") {
      coroutines_[step.p1].first = step.p3;
    } else if (step.opcode == "EndCoroutine") {
      coroutines_[step.p1].second = address;
    } else if (step.opcode == "OpenPseudo") {
      cursor(step.p1).row_register = step.p2;
    } else if (step.opens_stored_rows() || step.opcode == "VOpen") {
      cursor(step.p1).openings.push_back(address);
    } else if (step.is_any({"Insert", "IdxInsert", "SorterInsert"})) {
      cursor(step.p1).inserts.push_back(address);
    } else if (step.is_any({"Sort", "SorterSort"})) {
      // GROUP BY sorts too, and then compares each row's key with the last one's.
      while (at(++address).is_any({"SorterData", "Column"})) {
      }
      cursor(step.p1).sorts = at(address).opcode != "Compare";
    }
  }

  // A way back through a coroutine comes out at any of its callers, so it is taken only if need be.
  bool is_detour(int earlier, int later, int number) {
    if (later == earlier + 1 || !at(earlier).leaves_coroutine()) {
      return false;
    }
    const auto [first, last] = coroutines_[at(earlier).p1];
    const auto writer = std::ranges::lower_bound(writers_[number], first);
    return writer == writers_[number].end() || *writer > last;
  }

  // The instructions whose value may be in a register before `address`.
  std::vector<int> writers(int address, int number) {
    if (writers_[number].size() <= 1) {
      return writers_[number];
    }
    ++visit_;
    std::vector<int> found;
    for (std::vector<int> waiting{address}; !waiting.empty();) {
      const int later = waiting.back();
      waiting.pop_back();
      for (const int earlier : predecessors_[later]) {
        if (is_detour(earlier, later, number) ||
            std::exchange(visits_[earlier], visit_) == visit_) {
          continue;
        }
        (written_[earlier].has(number) ? found : waiting).push_back(earlier);
      }
    }
    return found;
  }

  // The terms of an OR open one cursor on one index after another.
  int opening_of(const Cursor& source, int address) const {
    const auto later = std::ranges::upper_bound(source.openings, address);
    return later == source.openings.begin() ? *later : later[-1];
  }

  void follow_cursor(int address, const Fields& fields, std::vector<Place>& waiting,
                     Makers& found) {
    const Cursor& source = cursor(at(address).p1);
    if (!source.openings.empty()) {
      found.insert({opening_of(source, address), fields.empty() ? -1 : fields.back()});
    }
    for (const int insert : source.inserts) {
      waiting.emplace_back(insert, at(insert).p2, fields);
    }
    if (source.row_register != 0) {
      waiting.emplace_back(address, source.row_register, fields);
    }
  }

  Makers follow(std::vector<Place> waiting, Makers found = {}) {
    for (std::set<Place> seen; !waiting.empty();) {
      const Place place = waiting.back();
      waiting.pop_back();
      const auto& [address, number, fields] = place;
      for (const int writer :
           seen.insert(place).second ? writers(address, number) : std::vector<int>{}) {
        const Instruction& step = at(writer);
        if (step.is_any({"Copy", "SCopy", "Move", "AggValue"})) {
          waiting.emplace_back(writer, step.p1 + number - written_[writer].first, fields);
        } else if (step.is_any({"Column", "VColumn"})) {
          Fields deeper = fields.size() < deepest_record ? fields : Fields{};
          deeper.push_back(step.p2);
          follow_cursor(writer, deeper, waiting, found);
        } else if (step.is_any({"SorterData", "RowData", "VInitIn"})) {
          follow_cursor(writer, fields, waiting, found);
        } else if (step.opcode == "MakeRecord") {
          for (int index = 0; index < step.p2; ++index) {
            if (fields.empty() || fields.back() == index) {
              waiting.emplace_back(writer, step.p1 + index,
                                   Fields(fields.begin(), fields.end() - (fields.empty() ? 0 : 1)));
            }
          }
        } else if (!step.is_any({"Null", "SoftNull", "BeginSubrtn"})) {
          found.insert({writer});
        }
      }
    }
    return found;
  }

  Makers value(int address, int number, const Fields& fields = {}) {
    return follow({{address, number, fields}});
  }
  std::vector<Makers> values(int address, int first, int count) {
    std::vector<Makers> all;
    all.reserve(count);
    for (int offset = 0; offset < count; ++offset) {
      all.push_back(value(address, first + offset));
    }
    return all;
  }
  // Of the cursor that this instruction names.
  Makers column(int address, int field) {
    std::vector<Place> waiting;
    Makers found;
    follow_cursor(address, {field}, waiting, found);
    return follow(std::move(waiting), std::move(found));
  }

  void add(Use use) { trace_.uses.emplace(use.address, std::move(use)); }

  void note_uses(int address) {
    const Instruction& step = at(address);
    if (const std::vector<int> read = computed_on_by(step); !read.empty()) {
      Use use{Kind::computing, address, {}};
      for (const int number : read) {
        use.operands.push_back(value(address, number));
      }
      add(std::move(use));
    } else if (!step.function().empty()) {
      add({Kind::computing, address, values(address, step.p2, argument_count(step))});
    } else if (step.is_any({"Eq", "Ne", "Lt", "Le", "Gt", "Ge"})) {
      note_comparison(address);
    } else if (step.is_any({"IsNull", "NotNull"})) {
      add({Kind::presence, address, {value(address, step.p1)}});
    } else if (step.opcode == "ZeroOrNull") {
      add({Kind::presence, address, {value(address, step.p1), value(address, step.p3)}});
    } else if (step.opcode == "IsType") {
      add({Kind::presence,
           address,
           {step.p1 < 0 ? value(address, step.p3) : column(address, step.p3)}});
    } else if (step.is_any({"SeekLT", "SeekLE", "SeekGE", "SeekGT", "IdxLT", "IdxLE", "IdxGE",
                            "IdxGT", "Found", "NotFound", "NoConflict", "IfNoHope", "IdxDelete"})) {
      note_search(address);
    } else if (step.opcode == "Compare") {
      note_row_comparison(address);
    } else if (step.opcode == "VFilter") {
      const Instruction& count = at(address - 1);
      const bool is_known = count.opcode == "Integer" && count.p2 == step.p3 + 1;
      add({Kind::computing, opening_of(cursor(step.p1), address),
           values(address, step.p3 + 2, is_known ? count.p1 : most_arguments)});
    } else if (step.opcode == "ResultRow") {
      trace_.results.resize(std::max<size_t>(trace_.results.size(), step.p2));
      for (int index = 0; index < step.p2; ++index) {
        trace_.results[index].merge(value(address, step.p1 + index));
      }
    } else if (step.is_any({"Insert", "IdxInsert", "SorterInsert"}) &&
               cursor(step.p1).inserts.front() == address) {
      for (int field = 0; field < cursor(step.p1).key_fields; ++field) {
        add({cursor(step.p1).sorts ? Kind::sorting : Kind::grouping,
             address,
             {column(address, field)}});
      }
    }
  }

  int argument_count(const Instruction& step) const {
    const int count =
        step.opcode.starts_with("Agg") ? step.p5 : number_in(step.p4, step.p4.rfind('(') + 1);
    const auto known = argument_counts_.find(step.function());
    return count >= 0 ? count : known != argument_counts_.end() ? known->second : most_arguments;
  }

  // A condition jumps away where it is false or NULL, so it is compiled as its negation.
  void note_comparison(int address) {
    constexpr int jumps_if_null = 0x10;
    constexpr int affinity_bits = 0x47;
    const Instruction& step = at(address);
    const bool is_negated = (step.p5 & jumps_if_null) != 0;
    const auto follows_lower_bound = [&](int back) {
      return at(address - back).opcode == "Lt" && at(address - back).p3 == step.p3;
    };
    const bool ends_between =
        follows_lower_bound(1) || (follows_lower_bound(2) && !written_[address - 1].has(step.p3));
    Kind kind = Kind::equal;
    if (step.is_any({"Lt", "Ge"})) {
      kind = (step.opcode == "Lt") != is_negated ? Kind::less : Kind::at_least;
    } else if (step.is_any({"Le", "Gt"})) {
      kind = ends_between || (step.opcode == "Le") != is_negated ? Kind::at_most : Kind::greater;
    }
    add({kind,
         address,
         {value(address, step.p3), value(address, step.p1)},
         conversion_for(step.p5 & affinity_bits)});
  }

  void note_row_comparison(int address) {
    const Instruction& step = at(address);
    const Instruction& order = at(address - 1);
    const bool merges = order.opcode == "Permutation";
    const std::vector<std::string> offsets = split(merges ? order.p4.substr(1) : "", ',');
    for (int index = 0; index < step.p3; ++index) {
      const int offset = merges ? number_in(offsets.at(index)) : index;
      Makers both = value(address, step.p1 + offset);
      both.merge(value(address, step.p2 + offset));
      add({merges ? Kind::sorting : Kind::grouping, address, {std::move(both)}});
    }
  }

  // A search for equal keys is a seek and, just after it, a test for the end with the same key.
  bool seeks_equal(int address, int field) {
    const bool is_seek = at(address).opcode.starts_with("Seek");
    const int other = address + (is_seek ? 1 : -1);
    return at(other).opcode.starts_with(is_seek ? "Idx" : "Seek") &&
           at(other).p1 == at(address).p1 && number_in(at(other).p4) > field &&
           at(other).p3 == at(address).p3;
  }

  void note_search(int address) {
    static const std::map<std::string, std::pair<Kind, Kind>> rising_and_falling{
        {"SeekGE", {Kind::at_least, Kind::at_most}}, {"IdxLT", {Kind::at_least, Kind::at_most}},
        {"SeekGT", {Kind::greater, Kind::less}},     {"IdxLE", {Kind::greater, Kind::less}},
        {"SeekLE", {Kind::at_most, Kind::at_least}}, {"IdxGT", {Kind::at_most, Kind::at_least}},
        {"SeekLT", {Kind::less, Kind::greater}},     {"IdxGE", {Kind::less, Kind::greater}}};
    const Instruction& step = at(address);
    const Cursor& sought = cursor(step.p1);
    const bool deletes = step.opcode == "IdxDelete";
    const int first = deletes ? step.p2 : step.p3;
    // With no count the key is a record, or a rowid.
    const int count = deletes ? step.p3 : number_in(step.p4);
    const std::string key_info = sought.openings.empty() ? "" : at(opening_of(sought, address)).p4;
    const bool is_index = key_info.starts_with("k(");
    if (count == 0 && sought.key_fields == 0) {
      add({Kind::computing, address, {value(address, first)}});
    }
    for (int field = 0; !sought.sorts && field < (count > 0 ? count : sought.key_fields); ++field) {
      Use use{Kind::equal,
              address,
              {column(address, field),
               count > 0 ? value(address, first + field) : value(address, first, {field})},
              is_index ? Use::Conversion::as_indexed : conversion_before(address, first + field)};
      if (const auto range = rising_and_falling.find(step.opcode);
          range != rising_and_falling.end() && field == count - 1 && !seeks_equal(address, field)) {
        const bool falls = is_index && split(key_info, ',').at(field + 1).starts_with('-');
        use.kind = falls ? range->second.second : range->second.first;
      }
      add(std::move(use));
    }
  }

  Use::Conversion conversion_before(int address, int number) const {
    constexpr int reach = 6;
    for (int back = 1; back <= reach; ++back) {
      if (const Instruction& step = at(address - back);
          step.opcode == "Affinity" && Registers{step.p1, step.p2}.has(number)) {
        return conversion_for(number - step.p1 < std::ssize(step.p4) ? step.p4[number - step.p1]
                                                                     : 0);
      }
    }
    return Use::Conversion::none;
  }

  Trace& trace_;
  const Program& program_;
  const std::map<std::string, int>& argument_counts_;
  std::vector<std::vector<int>> predecessors_;
  std::vector<Registers> written_;
  std::map<int, std::vector<int>> writers_; // by register
  std::map<int, int> twins_;                // the cursor whose rows each shares
  std::map<int, Cursor> cursors_;
  std::map<int, std::pair<int, int>> coroutines_; // by register: the first and last address
  std::vector<size_t> visits_;                    // the last search to reach each instruction
  size_t visit_ = 0;
};

} // namespace

const std::vector<Makers>& Trace::operands_at(int address) const {
  static const std::vector<Makers> none;
  const auto found = uses.find(address);
  return found != uses.end() ? found->second.operands : none;
}

Trace trace_program(Program program, const std::map<std::string, int>& argument_counts) {
  Trace trace{std::move(program)};
  Tracer(trace, argument_counts).run();
  return trace;
}

} // namespace assay::sql
