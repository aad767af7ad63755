// Rows that sum up other rows, and so would be counted twice.
#pragma once

#include <assay/grid/layout.hpp>

namespace assay::grid {

constexpr auto total_labels = std::to_array<std::string_view>(
    {"total",         "totals",      "grand total", "subtotal",   "sub-total",     "sum",
     "summe",         "gesamt",      "gesamtsumme", "totale",     "totaal",        "total général",
     "Итого",         "合计",        "合計",        "insgesamt",  "zwischensumme", "gesamtergebnis",
     "sous-total",    "somme",       "suma",        "soma",       "summa",         "totales",
     "total general", "total geral", "subtotaal",   "eindtotaal", "totalt",        "i alt",
     "razem",         "celkem",      "yhteensä",    "összesen",   "Összesen",      "toplam",
     "ИТОГО",         "Всего",       "总计",        "小计",       "総計",          "小計",
     "합계"});

// A cell that says only "Total" or the like, in a row with figures.
bool is_labelled_total(const Row& row);

// In a table that closes with a total: "North Total", or "Total North" beside a gap.
bool is_subtotal(const Row& row);

// Less is enough in a table's last row: a subtotal's label, figures with no label where the rows
// above have one, or figures that are the sums of those above.
bool is_closing_total(const Row& last, Rows above);

} // namespace assay::grid
