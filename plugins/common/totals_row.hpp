// Rows that sum up other rows, and so would be counted twice.
#pragma once

#include "common/header_row.hpp"

#include <array>
#include <cstdint>

namespace assay::common {
namespace detail {

constexpr auto total_labels = std::to_array<std::string_view>(
    {"total",         "totals",      "grand total", "subtotal",   "sub-total",     "sum",
     "summe",         "gesamt",      "gesamtsumme", "totale",     "totaal",        "total général",
     "Итого",         "合计",        "合計",        "insgesamt",  "zwischensumme", "gesamtergebnis",
     "sous-total",    "somme",       "suma",        "soma",       "summa",         "totales",
     "total general", "total geral", "subtotaal",   "eindtotaal", "totalt",        "i alt",
     "razem",         "celkem",      "yhteensä",    "összesen",   "Összesen",      "toplam",
     "ИТОГО",         "Всего",       "总计",        "小计",       "総計",          "小計",
     "합계"});

// Of the first three bytes, ignoring the case of letters.
constexpr size_t start_hash(std::string_view text) {
  return (text[0] & 31U) << 10U | (text[1] & 31U) << 5U | (text[2] & 31U);
}

inline constexpr auto total_label_starts = [] {
  std::array<uint64_t, 512> bits{};
  for (const std::string_view label : total_labels) {
    bits[start_hash(label) / 64] |= uint64_t{1} << start_hash(label) % 64;
  }
  return bits;
}();

} // namespace detail

// Cheap enough for every row: false if no label such as "Total" starts this text.
inline bool may_start_with_total_label(std::string_view text) {
  const size_t hash = text.size() < 3 ? 0 : detail::start_hash(text);
  return (detail::total_label_starts[hash / 64] >> hash % 64 & 1U) != 0;
}

// A cell that says only "Total" or the like, in a row with figures.
bool is_labelled_total(const LeadingRow& row);

// Cheap too: false unless the text ends as "North Total" does.
inline bool may_end_with_total(std::string_view text) {
  return text.ends_with("otal") || text.ends_with("OTAL");
}

// In a table that closes with a total: "North Total", or "Total North" beside a gap.
bool is_subtotal(const LeadingRow& row);

// Less is enough in a table's last row: a subtotal's label, figures with no label where the rows
// above have one, or figures that are the sums of those above.
bool is_closing_total(const LeadingRow& last, std::span<const LeadingRow> above);

} // namespace assay::common
