#include "contracts/row_judge.hpp"

#include "base/text.hpp"
#include "tables/cell.hpp"

#include <algorithm>

namespace assay::contracts {
namespace {

using Kind = Constraint::Kind;
using tables::text_of;

uint64_t length_of(const FieldType& type, const assay_cell& cell, const Meaning& meaning) {
  return type.is_nested() ? meaning.items
                          : cell.size - std::ranges::count_if(text_of(cell), is_continuation);
}

bool is_kept(const Constraint& constraint, const FieldType& type, const assay_cell& cell,
             const Meaning& meaning, double nearest) {
  const auto order = [&]() -> std::partial_ordering {
    if (constraint.number) {
      return constraint.number->place(meaning.text, nearest);
    }
    return meaning.moment <=> constraint.moment;
  };
  switch (constraint.kind) {
  case Kind::least:
    return std::is_gteq(order());
  case Kind::above:
    return std::is_gt(order());
  case Kind::most:
    return std::is_lteq(order());
  case Kind::below:
    return std::is_lt(order());
  case Kind::min_length:
    return length_of(type, cell, meaning) >= constraint.length;
  case Kind::max_length:
    return length_of(type, cell, meaning) <= constraint.length;
  case Kind::pattern:
    return cell.kind != ASSAY_CELL_ERROR && constraint.pattern->found_in(text_of(cell));
  case Kind::choice:
    break;
  }
  Meaning spent{meaning.text, meaning.moment, 0, {}};
  return std::binary_search(constraint.choices.begin(), constraint.choices.end(), type.key(spent));
}

// In an untyped file, a NULL becomes the empty text that it was.
bool is_missing(const SchemaField& field, assay_cell& cell, bool is_untyped) {
  if (cell.kind == ASSAY_CELL_NULL) {
    if (!is_untyped) {
      return true;
    }
    cell = {"", 0, ASSAY_CELL_UNTYPED};
  }
  for (const std::string& marker : field.missing_values) {
    if (marker == text_of(cell)) {
      return true;
    }
  }
  return false;
}

// Judges the cells of one column.
class CellJudge {
public:
  CellJudge(const SchemaField& field, bool is_untyped)
      : field_(field), is_untyped_(is_untyped),
        compares_(std::ranges::any_of(field.constraints, [](const Constraint& constraint) {
          return constraint.number.has_value();
        })) {}

  // Calls `report` with each demand that the cell fails.
  template <typename Report> void check(assay_cell& cell, Report&& report) {
    if (is_missing(field_, cell, is_untyped_)) {
      if (field_.required) {
        report(*field_.required);
      }
      for (const GapCount& gaps : field_.gap_counts) {
        if (contains(gaps.markers, text_of(cell))) {
          report(gaps.demand);
        }
      }
      return;
    }
    if (!field_.type.read(cell, meaning_)) {
      report(field_.of_type);
      return;
    }
    const double nearest = compares_ ? schema::nearest_double(meaning_.text) : 0;
    for (const Constraint& constraint : field_.constraints) {
      if (!is_kept(constraint, field_.type, cell, meaning_, nearest)) {
        report(constraint.demand);
      }
    }
  }

private:
  const SchemaField& field_;
  bool is_untyped_;
  bool compares_;
  Meaning meaning_;
};

} // namespace

std::vector<const Demand*> failures_of(const SchemaField& field, assay_cell cell) {
  std::vector<const Demand*> failed;
  CellJudge(field, false).check(cell, [&](const Demand& demand) { failed.push_back(&demand); });
  return failed;
}

bool append_key(const SchemaField& field, assay_cell cell, bool is_untyped, Meaning& meaning,
                std::string& key) {
  if (is_missing(field, cell, is_untyped) || !field.type.read(cell, meaning)) {
    return false;
  }
  const std::string_view value = field.type.key(meaning);
  const auto size = static_cast<uint32_t>(value.size());
  key.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
  return true;
}

// Nested text may hold masked keys.
std::string_view shown_text(const BoundField& bound, const assay_cell& cell) {
  const std::string_view text = text_of(cell);
  return bound.shows_values && text.find_first_of("{[") == std::string_view::npos ? text : "";
}

const assay_cell* RowJudge::cells(const assay_batch& batch, const BoundField& bound) const {
  return batch.columns[std::ranges::lower_bound(columns_, bound.column) - columns_.begin()];
}

// Most cells of a text file point into it. The others are placed at the start of their row.
uint32_t RowJudge::shift_of(const assay_cell& cell, uint64_t place) const {
  const std::string_view bytes = file_.input() != nullptr ? file_.input()->bytes() : "";
  const uint64_t offset =
      reinterpret_cast<uintptr_t>(cell.data) - reinterpret_cast<uintptr_t>(bytes.data());
  return offset < bytes.size() && offset - place <= UINT32_MAX ? offset - place : 0;
}

void RowJudge::check_cells(const assay_batch& batch, const std::vector<BoundField>& fields,
                           RowViolations& faults) const {
  std::vector<uint64_t> failing;
  for (const BoundField& bound : fields) {
    const assay_cell* column = cells(batch, bound);
    CellJudge judge(*bound.field, file_.is_untyped);
    for (uint64_t row = 0; row < batch.rows; ++row) {
      assay_cell cell = column[row];
      judge.check(cell, [&](const Demand& demand) {
        if (demand.is_strict()) {
          failing.push_back(batch.places[row]);
        }
        faults.add(demand, {batch.places[row], shift_of(cell, batch.places[row])},
                   shown_text(bound, cell));
      });
    }
  }
  std::ranges::sort(failing);
  faults.add_failing_rows({failing.begin(), std::unique(failing.begin(), failing.end())});
}

void RowJudge::check_blank_rows(const assay_batch& batch, const Demand& demand,
                                RowViolations& faults) const {
  const std::span columns(batch.columns, columns_.size());
  for (uint64_t row = 0; row < batch.rows && !columns.empty(); ++row) {
    if (std::ranges::all_of(columns,
                            [&](const assay_cell* cells) { return cells[row].size == 0; })) {
      faults.add(demand, {batch.places[row]});
      faults.add_failing_rows({&batch.places[row], 1});
    }
  }
}

void RowJudge::add_keys(const assay_batch& batch, const std::vector<BoundField>& fields,
                        KeySet& keys) const {
  std::vector<const assay_cell*> columns;
  for (const BoundField& bound : fields) {
    columns.push_back(cells(batch, bound));
  }
  std::vector<KeyEntry> entries;
  entries.reserve(batch.rows);
  Meaning meaning;
  std::string key;
  for (uint64_t row = 0; row < batch.rows; ++row) {
    key.clear();
    size_t part = 0;
    while (part < fields.size() &&
           append_key(*fields[part].field, columns[part][row], file_.is_untyped, meaning, key)) {
      ++part;
    }
    if (part == fields.size()) {
      entries.emplace_back(key, batch.places[row], shift_of(columns[0][row], batch.places[row]));
    }
  }
  keys.add(entries);
}

} // namespace assay::contracts
