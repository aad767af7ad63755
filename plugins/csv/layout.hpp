// Where a file's table is, and how it is written.
#pragma once

#include "csv/options.hpp"
#include "csv/tokenizer.hpp"

#include <assay/grid/layout.hpp>

namespace assay::csv {

struct Layout {
  // A check does not ask what the rows mean: whether they are data, totals or another table.
  enum class Use { check, read };
  Layout(std::string_view bytes, const Options& given, Use use = Use::read);

  size_t width() const { return table.names.size(); }
  // Whether a record that does not fit the table is a remark, and no row.
  bool is_comment(std::string_view bytes, const Record& record) const;

  Options options;
  Dialect dialect;
  grid::Layout table; // it has no names in an empty file
  size_t fields = 0;  // of a data row, with those outside the range
  size_t header_begin = 0;
  size_t data_begin = 0;
  size_t data_end = 0;
  size_t text_end = 0;        // only line ends follow
  uint64_t records_above = 0; // the data: the header and the lines before it
  uint64_t records_below = 0;
  size_t sample_end = 0; // no byte after this one bore on the dialect
  bool header_has_fault = false;
  bool quotes_may_be_text = false;    // tab-separated, and the first rows hardly use quotes
  bool quotes_may_hold_rows = false;  // nothing shows that cells are meant to span lines
  bool has_spaced_separators = false; // as in "id, name"

  // What was inferred and is worth telling.
  std::optional<char> rival_delimiter;
  bool rival_header_fits = false; // the title that may be the header is as wide as the data rows
  bool unusual_quoting = false;
  bool uneven_last_separator = false;
  bool has_row_names = false;
};

inline grid::Site site_of(const sdk::Call& call) { return {call, "csv"}; }

} // namespace assay::csv
