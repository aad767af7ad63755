#include "sql/sqlite/open_columns.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

using Stored = TableColumns::Stored;

// What a program's uses of an open column call for.
enum class Need : uint8_t {
  nothing,
  view,   // which changes neither the plan nor the answer, unless there are spans
  search, // and a view only if there are spans
};

bool is_open(const StoredColumn* column) {
  return column != nullptr && column->plan.extent == ColumnMask::Extent::spans &&
         column->masked == Taint::Extent::none;
}

// By SQLite's rules for a declared type's affinity.
bool is_for_numbers(const StoredColumn& column) {
  const std::string type = ascii_lower(column.type);
  return std::ranges::any_of(std::initializer_list<const char*>{"int", "real", "floa", "doub"},
                             [&](const char* part) { return type.find(part) != type.npos; });
}

class Needs {
public:
  Needs(const Trace& trace, TableColumns& columns) : trace_(trace), columns_(columns) {
    for (const auto& entry : trace.uses) {
      const auto& use = entry.second;
      for (const Makers& operand : use.operands) {
        for (const Maker& maker : operand) {
          note(maker, [&](const Stored& stored) { return need_of(use, operand, stored); });
        }
      }
    }
    for (const Makers& result : trace.results) {
      for (const Maker& maker : result) {
        note(maker, [](const Stored& stored) {
          return stored.column->plan.label_column ? Need::view : Need::nothing;
        });
      }
    }
    for (const Instruction& step : trace.program) {
      note_index(step);
    }
  }

  const auto& by_table() const { return needs_; }

private:
  void add(const Stored& stored, StoredColumn* column, Need need) {
    if (is_open(column) && need != Need::nothing) {
      Need& known = needs_[{stored.database, stored.table}][column];
      known = std::max(known, need);
    }
  }

  void note(const Maker& maker, const std::function<Need(const Stored&)>& need_for) {
    const Instruction& opening = trace_.program[maker.address];
    if (const Stored stored = columns_.stored(opening, maker.column); is_open(stored.column)) {
      const Need need = need_for(stored);
      // A search is remembered, and so beats a view on a table that is read whole anyway.
      add(stored, stored.column,
          need == Need::view && is_scanned(trace_.program, opening) ? Need::search : need);
    }
  }

  // An index gives rows in the order of its columns, and holds what its expressions make of them.
  void note_index(const Instruction& opening) {
    const Stored stored = columns_.stored(opening);
    if (stored.table == nullptr || !opening.p4.starts_with("k(")) {
      return;
    }
    const Database::Tree& tree = stored.database->tree_at(opening.p2);
    const auto keys = static_cast<size_t>(std::atoi(opening.p4.c_str() + 2));
    for (size_t place = 0; place < std::min(keys, tree.columns.size()); ++place) {
      StoredColumn* column = tree.columns[place];
      add(stored, column,
          column != nullptr && column->found != Taint::Extent::none ? Need::search : Need::nothing);
    }
    for (StoredColumn& column : stored.table->columns) {
      add(stored, &column, tree.has_expression ? Need::search : Need::nothing);
    }
  }

  Need need_of(const Use& use, const Makers& operand, const Stored& stored) const {
    const Instruction& step = trace_.program[use.address];
    const StoredColumn& column = *stored.column;
    if (use.kind == Use::Kind::presence || step.function() == "count" ||
        (!column.plan.label_column && is_for_numbers(column) &&
         (step.is_any({"SeekRowid", "MustBeInt"}) ||
          contains({"sum", "avg", "total"}, step.function())))) {
      return Need::nothing;
    }
    if (!use.compares()) {
      return Need::view;
    }
    const auto others_are = [&](const auto& test) {
      return std::ranges::all_of(use.operands[&operand == use.operands.data() ? 1 : 0], test);
    };
    const auto is_text = [&](const Maker& other) {
      const Instruction& maker = trace_.program[other.address];
      return maker.opcode == "String8" &&
             !Contents::of(Value::of(maker.p4)).has(sort_of_value::numeral);
    };
    // A cell that equals a text with no span has none, and any text is greater than any number.
    const auto tells_nothing = [&](const Maker& other) {
      const Instruction& maker = trace_.program[other.address];
      if (maker.is_any({"Integer", "Int64", "Real", "Rowid", "IdxRowid"}) &&
          is_for_numbers(column)) {
        return true;
      }
      if (use.kind != Use::Kind::equal || !maker.is_any({"String8", "Integer", "Int64"})) {
        return use.kind == Use::Kind::equal &&
               (maker.opens_stored_rows() || maker.is_any({"Rowid", "IdxRowid"}));
      }
      ValueHider hider(stored.database->mask(), column.plan);
      const std::string literal = maker.opcode == "Integer" ? std::to_string(maker.p1) : maker.p4;
      hider.hide(Value::of(literal));
      return hider.span_count() == 0;
    };
    if (!column.plan.label_column && others_are(tells_nothing)) {
      return Need::nothing;
    }
    return step.is_any({"Eq", "Ne", "Lt", "Le", "Gt", "Ge"}) && others_are(is_text) ? Need::view
                                                                                    : Need::search;
  }

  const Trace& trace_;
  TableColumns& columns_;
  std::map<std::pair<Database*, Relation*>, std::map<StoredColumn*, Need>> needs_;
};

} // namespace

bool cover_used_columns(const Trace& trace, TableColumns& columns, bool may_presume,
                        Covered& covered) {
  const size_t before = covered.size();
  const Needs needs(trace, columns);
  for (const auto& [place, of_columns] : needs.by_table()) {
    const auto [database, table] = place;
    // A column that is generated from a covered one is masked whole.
    const bool presumes =
        may_presume && std::ranges::none_of(table->columns, &StoredColumn::is_generated);
    std::vector<StoredColumn*> wanted;
    for (const auto& [column, need] : of_columns) {
      if (need == Need::search || !presumes) {
        wanted.push_back(column);
      }
    }
    database->search(*table, wanted);
    for (const auto& [column, need] : of_columns) {
      if (column->found != Taint::Extent::none || !column->is_searched) {
        covered[{database->name(), table->name, column->name}] = column->found;
      }
    }
  }
  return covered.size() > before;
}

ResultHider::ResultHider(const Trace& trace, const TableColumns& columns) {
  for (size_t place = 0; place < trace.results.size(); ++place) {
    std::set<const StoredColumn*> seen;
    for (const Maker& maker : trace.results[place]) {
      const Stored stored = columns.stored(trace.program[maker.address], maker.column);
      if (is_open(stored.column) && seen.insert(stored.column).second) {
        hiders_.emplace_back(stored.database->mask(), stored.column->plan);
        places_.push_back(place);
      }
    }
  }
}

void ResultHider::hide(std::span<Value> row) {
  for (size_t index = 0; ValueHider & hider : hiders_) {
    Value& value = row[places_[index++]];
    value = hider.hide(value);
  }
}

} // namespace assay::sql
