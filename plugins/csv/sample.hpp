// A file's first rows as one dialect reads them, and how well that reading fits.
#pragma once

#include "common/header_row.hpp"
#include "csv/options.hpp"
#include "csv/tokenizer.hpp"

#include <assay/text_store.hpp>

namespace assay::csv {

struct Sample {
  // Reads from `begin`, which is the header's line if the options name it.
  Sample(std::string_view bytes, size_t begin, Dialect tried, const Options& options);
  Sample(Sample&&) = default;
  Sample& operator=(Sample&&) = default;

  struct Place {
    size_t begin;
    size_t next;
    std::optional<QuoteFault> fault;
    bool stray_quote;
    bool has_quoted_cell;
    std::string_view text;
  };

  size_t data_rows() const { return rows.empty() ? 0 : rows.size() - header - 1; }
  size_t end() const { return places.empty() ? 0 : places.back().next; }

  Dialect dialect;
  std::vector<common::LeadingRow> rows; // those that are not blank
  std::vector<Place> places;
  size_t header = 0;
  // Set if this earlier row may be the header instead of `header`.
  std::optional<size_t> doubted_title;
  size_t width = 0; // of the data rows
  size_t ragged = 0;
  size_t faulty = 0;
  size_t stray_quotes = 0;
  bool has_escapes = false;
  sdk::TextStore unescaped;

private:
  void read_rows(std::string_view bytes, size_t begin);
  void find_header(const Options& options);
  void measure();
};

} // namespace assay::csv
