// Where a file's table is, and how it is written.
#pragma once

#include "common/other_tables.hpp"
#include "csv/options.hpp"
#include "csv/tokenizer.hpp"

namespace assay::csv {

// Rows outside the table.
struct Margin {
  size_t offset = 0;
  size_t rows = 0; // that are not blank
};

struct Layout {
  // A check does not ask what the rows mean: whether they are data, totals or another table.
  enum class Use { check, read };
  Layout(std::string_view bytes, const Options& options, Use use = Use::read);

  Dialect dialect;
  std::vector<std::string> names; // one for each field of a data row; none in an empty file
  size_t header_begin = 0;
  uint64_t header_line = 0; // 0: there is no header
  size_t data_begin = 0;
  size_t data_end = 0;
  size_t text_end = 0;        // only line ends follow
  uint64_t records_above = 0; // the data: the header and the lines before it
  uint64_t records_below = 0;
  size_t sample_end = 0; // no byte after this one bore on the dialect
  Margin titles;
  Margin notes;
  size_t closing_total = SIZE_MAX; // where the last row starts, if it looks like a total
  size_t units_row = SIZE_MAX;     // where the first row starts, if it holds units
  bool header_is_given = false;    // by an option
  bool header_has_fault = false;
  bool quotes_may_be_text = false;    // tab-separated, and the first rows hardly use quotes
  bool quotes_may_hold_rows = false;  // nothing shows that cells are meant to span lines
  bool has_spaced_separators = false; // as in "id, name"

  // What was inferred and is worth telling.
  std::optional<char> rival_delimiter;
  uint64_t rival_header_line = 0; // a title that may be the header
  bool rival_header_fits = false; // it is as wide as the data rows
  bool unusual_quoting = false;
  bool uneven_last_separator = false;
  bool header_looks_like_data = false;
  common::TableBeside beside;
  std::optional<size_t> header_among_data; // where a row starts that may be another header
  std::optional<size_t> groups_row; // where the row starts whose cells were joined to the names

  size_t width() const { return names.size(); }
  // As `common::labels_of` gives them.
  std::string labels(const sdk::Call& call) const;
};

} // namespace assay::csv
