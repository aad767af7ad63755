// What cells and rows look like: the evidence for the rules that find headers and tables.
#pragma once

#include "common/header_row.hpp"

namespace assay::common::signs {

using Rows = std::span<const LeadingRow>;
constexpr size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

// A period (2026, 2026-03) is as usual in a header as it is in data.
enum class Kind { empty, name, period, value };

Kind kind_of(std::string_view cell);

inline bool is_filled(std::string_view cell) { return !cell.empty(); }
size_t filled(const LeadingRow& row);
bool has_only_names(const LeadingRow& row);
bool repeats_a_name(const LeadingRow& row);

// By its last word, as in "Order ID" or "billing_email".
bool is_usual_name(std::string_view cell);
// Those, and other words that head columns far more often than they fill them.
bool is_known_name(std::string_view cell);

// The strongest sign of a header: only names, and one of them stands over numbers or dates.
bool names_values(Rows rows, size_t index);

// The columns that turn from words to values right below a row.
struct Turns {
  size_t count = 0;
  bool under_usual_name = false;
};
Turns turns_below(Rows rows, size_t index);

} // namespace assay::common::signs
