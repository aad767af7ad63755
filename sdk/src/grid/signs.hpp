// What cells and rows look like: the evidence for the rules that find headers and tables.
#pragma once

#include <assay/grid/layout.hpp>
#include <assay/values/ascii.hpp>

namespace assay::grid {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

// A period (2026, 2026-03) is as usual in a header as it is in data.
enum class Look : uint8_t { empty, name, period, value };

Look look_of(std::string_view cell);

// Whether a cell holds words, and not a number, a date or an address.
inline bool looks_like_name(std::string_view cell) { return look_of(cell) == Look::name; }
// Whether a cell reads like a remark, such as "Source: census".
bool looks_like_note(std::string_view cell);

// Ignores the case of ASCII letters.
bool is_among(std::string_view cell, std::span<const std::string_view> words);
// By its last word, as in "Order ID" or "billing_email".
bool is_usual_name(std::string_view cell);
// Those, and other words that head columns far more often than they fill them.
bool is_known_name(std::string_view cell);

inline bool is_filled(std::string_view cell) { return !cell.empty(); }
size_t filled(const Row& row);
std::vector<std::string_view> filled_cells(const Row& row);
// The position of the first filled cell, and its text.
size_t first_column(const Row& row);
inline std::string_view first_text(const Row& row) { return row.cell(first_column(row)); }

// Whether a row holds numbers or addresses, which column names rarely are. Years can be names.
bool looks_like_data(const Row& row);
bool has_only_names(const Row& row);
bool repeats_a_name(const Row& row);

// Whether most of a column's filled cells are no words.
bool holds_figures(Rows rows, size_t column);

// The strongest sign of a header: only names, and one of them stands over numbers or dates.
bool names_values(Rows rows, size_t index);

// The columns that turn from words to values right below a row.
struct Turns {
  size_t count = 0;
  bool under_usual_name = false;
};
Turns turns_below(Rows rows, size_t index);

} // namespace assay::grid
