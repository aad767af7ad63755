// The first pass over a table: its parts, its columns and what is wrong with it.
#pragma once

#include "json/columns.hpp"
#include "json/places.hpp"
#include "json/records.hpp"
#include "json/tables.hpp"

namespace assay::json {

struct Survey {
  Survey(const sdk::Call& call, const JsonTable& table);

  // Whether the table cannot be read. The first call reports why.
  bool refuse(const sdk::Call& call);
  void warn(const sdk::Call& call) const;

  std::vector<assay_range> parts;
  Columns columns;

private:
  void measure_rows(const sdk::Call& call, const JsonTable& table);

  std::optional<ParseFailure> fault_;
  bool has_rows_ = false;
  bool too_wide_ = false;
  bool refused_ = false;
  Places strays_; // records that are not objects
  Places repeats_;
  Places misfits_; // rows that have not one value for each column
};

template <typename Hearer>
std::optional<ParseFailure> parse_part(const sdk::Call& call, const JsonTable& table,
                                       assay_range part, Hearer& listener) {
  return table.shape == JsonTable::Shape::lines
             ? parse_line_run(call, part, listener)
             : parse_item_run(call, part, table.text.end(), listener,
                              table.shape == JsonTable::Shape::keyed);
}

} // namespace assay::json
