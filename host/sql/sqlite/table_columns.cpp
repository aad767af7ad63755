#include "sql/sqlite/table_columns.hpp"

#include <algorithm>

namespace assay::sql {
namespace {

constexpr uint32_t sample_size = 2000;

} // namespace

TableColumns::Stored TableColumns::stored(const Instruction& opening, int column) const {
  Database* database = opening.opens_stored_rows() ? databases_.numbered(opening.p3) : nullptr;
  if (database == nullptr) {
    return {};
  }
  const Database::Tree& tree = database->tree_at(opening.p2);
  return {database, tree.table,
          column >= 0 && column < std::ssize(tree.columns) ? tree.columns[column] : nullptr};
}

const VirtualTable* TableColumns::loaded(const Instruction& opening) const {
  const auto found = std::ranges::find_if(
      loaded_, [&](const VirtualTable& table) { return table.is_labelled(opening.p4); });
  return found != loaded_.end() ? &*found : nullptr;
}

std::string TableColumns::name_of(const Trace& trace, Maker maker) const {
  const Instruction& opening = trace.program[maker.address];
  if (const VirtualTable* table = maker.column >= 0 ? loaded(opening) : nullptr) {
    return table->column_names().at(maker.column);
  }
  const StoredColumn* column = stored(opening, maker.column).column;
  return column != nullptr ? column->name : "";
}

Contents TableColumns::contents_of(const Trace& trace, Maker maker) {
  const Instruction& opening = trace.program[maker.address];
  Contents contents;
  if (const VirtualTable* table = loaded(opening)) {
    const tables::Column* column = table->column(maker.column);
    const uint32_t count = column == nullptr || column->is_masked() ? 0 : column->entry_count();
    for (uint32_t code = 1; code < count; ++code) {
      if (reads_all_ || code < sample_size ||
          (column->info().odd_count > 0 && !column->entry(code).is_number())) {
        contents.add(Contents::of(column->entry(code)));
      }
    }
    return contents;
  }
  const auto [database, table, column] = stored(opening, maker.column);
  if (column == nullptr || known_.contains(column)) {
    return column != nullptr ? known_[column] : contents;
  }
  const std::string name = quote_name(column->name);
  const std::string from = database->qualified(*table);
  const auto add = [&](Statement rows) {
    while (rows.step()) {
      contents.add(Contents::of(rows[0]));
    }
  };
  add(reads_all_ ? databases_.connection().prepare(fmt::format("SELECT {} FROM {}", name, from))
                 : database->sample(*table, name, sample_size));
  // One text among numbers is greater than them all, so a scan is worth a search for it.
  if (!reads_all_ && contents.is_only(sort_of_value::number) &&
      is_scanned(trace.program, opening)) {
    add(databases_.connection().prepare(fmt::format(
        "SELECT {0} FROM {1} WHERE {0} >= '' COLLATE BINARY LIMIT {2}", name, from, sample_size)));
  }
  contents.is_sampled = true;
  return known_[column] = contents;
}

} // namespace assay::sql
