#pragma once

#include "masks/cell_masker.hpp"
#include "sql/sqlite/database.hpp"

namespace assay::sql {

// Applies one column's entry of the mask plan to a database's values. Where a whole value would be
// `***` it gives a digest, which is good for counting and must not be shown.
class ValueHider {
public:
  ValueHider(const Mask& mask, const ColumnMask& plan) : plan_(plan), masker_(mask, plan) {}

  // What to deliver for `value`, until the next call. `label` is from the plan's `label_column`.
  Value hide(const Value& value, const Value& label = {});
  // Of what it has hidden in part so far.
  Taint::Extent found() const;
  uint64_t span_count() const { return masker_.span_count(); }

private:
  ColumnMask plan_;
  CellMasker masker_;
  std::string hidden_;
  std::vector<uint64_t> open_texts_; // hashes of some with nothing to hide, as most texts repeat
};

// Reads one column of a table, masked, from the rows of a SELECT.
class StoredReader : public ValueHider {
public:
  // Adds what it needs to the SELECT's `terms`.
  StoredReader(const Mask& mask, const Relation& table, const StoredColumn& column,
               std::vector<std::string>& terms);

  Value read(const Statement& row) {
    return is_masked_ ? hide(row[place_], has_label_ ? row[place_ + 1] : Value{}) : row[place_];
  }

private:
  int place_;
  bool is_masked_;
  bool has_label_;
};

} // namespace assay::sql
