// What can be wrong with a table, and the words for it.
#pragma once

#include "csv/layout.hpp"

namespace assay::csv {

struct RowError {
  enum class Kind {
    short_row,
    cut_row,
    long_row,
    unclosed_quote,
    text_after_quote,
    stray_quote,
    rows_in_cell
  };
  static constexpr size_t kind_count = 7;

  Kind kind;
  size_t offset;
  size_t fields;
  uint64_t record = 0; // from 1

  bool is_ragged() const { return kind <= Kind::long_row; }
  bool is_error() const { return kind < Kind::stray_quote; }
};

// The worst thing about a record, in a table of this width.
std::optional<RowError> fault_in(const Record& record, size_t width, const Dialect& dialect);

// One finding that stands for `count` like it. `outcome` is added to the message.
void report_fault(const sdk::Call& call, const Layout& layout, const RowError& fault,
                  uint32_t severity, uint64_t count = 1, std::string_view outcome = {});

// The first byte that is a NUL or not UTF-8, or npos.
size_t find_bad_byte(std::string_view text);
void report_bad_byte(const sdk::Call& call, size_t offset);

// False for damage in the header or above it, or a header too wide to judge.
bool has_sound_head(std::string_view bytes, const Layout& layout);
// The same, and reports why.
bool check_head(const sdk::Call& call, const Layout& layout);

// Also reports a doubt about the header, or a table beside this one.
bool check_table(const sdk::Call& call, const Layout& layout, grid::Notes::Rigour rigour);

// The facts, and the warnings about the dialect.
void report_reading(const sdk::Call& call, const Layout& layout);

} // namespace assay::csv
