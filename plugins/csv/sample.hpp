// A file's first rows as one dialect reads them, and how well that reading fits.
#pragma once

#include "csv/options.hpp"
#include "csv/row_maker.hpp"

namespace assay::csv {

struct Line {
  size_t offset;
  uint64_t number;
};

struct Sample {
  // Reads from `begin`, which is the header's line if the options name it.
  Sample(std::string_view bytes, Line begin, Dialect tried, const Options& options);
  Sample(Sample&&) = default;
  Sample& operator=(Sample&&) = default;

  struct Place {
    size_t next;
    std::optional<QuoteError> fault;
    bool stray_quote;
    bool has_quoted_cell;
    std::string_view text;
  };

  size_t data_rows() const { return rows.empty() ? 0 : rows.size() - header - 1; }
  size_t end() const { return places.empty() ? 0 : places.back().next; }

  Dialect dialect;
  std::vector<grid::Row> rows; // those that are not blank
  std::vector<Place> places;
  grid::HeaderChoice choice;
  size_t header = 0; // the later of the choice's two
  size_t width = 0;  // of the data rows
  size_t ragged = 0;
  size_t faulty = 0;
  size_t stray_quotes = 0;
  // In either case the header's row has been given the width of the data.
  bool uneven_last_separator = false;
  bool has_row_names = false;
  RowMaker maker;

private:
  void read_rows(std::string_view bytes, Line begin, const Options& options);
  void find_header(const Options& options);
  bool lacks_name_over_row_names() const;
  void measure(bool may_name_rows);
};

} // namespace assay::csv
